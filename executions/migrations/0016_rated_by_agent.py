from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("executions", "0015_idempotent_steps")]

    operations = [
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(
                condition=models.Q(("traffic", "live"), models.Q(("rating", ""), _negated=True)),
                fields=["agent", "created_at"],
                include=("agent_version", "label", "rating"),
                name="execution_rated_by_agent",
            ),
        ),
    ]
