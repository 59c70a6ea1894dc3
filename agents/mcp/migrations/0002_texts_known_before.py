from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("mcp", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="toollisting",
            name="known_before",
            field=models.JSONField(default=list, help_text="Digests of what reviews replaced."),
        ),
    ]
