from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("executions", "0014_words_and_briefings")]

    operations = [
        migrations.AddField(
            model_name="step",
            name="idempotent",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="The tool writes, though this very call is repeatable.",
            ),
        ),
    ]
