import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("access", "0004_key_rested_at"),
        ("agents", "0003_current_is_not_unique"),
        ("drafts", "0001_initial"),
        ("executions", "0011_files"),
    ]

    operations = [
        migrations.CreateModel(
            name="Feedback",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("author_id", models.CharField(max_length=40)),
                ("author_name", models.TextField()),
                (
                    "rating",
                    models.CharField(choices=[("up", "Up"), ("down", "Down")], max_length=4),
                ),
                (
                    "comment",
                    models.TextField(blank=True, help_text="Content: redaction empties it."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name="execution",
            name="label",
            field=models.CharField(blank=True, db_default="", default="", max_length=64),
        ),
        migrations.AddField(
            model_name="execution",
            name="rating",
            field=models.CharField(
                blank=True,
                choices=[("up", "Up"), ("down", "Down")],
                db_default="",
                default="",
                help_text="Of all its feedback: down, if anybody rated it so.",
                max_length=4,
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="label",
            field=models.CharField(blank=True, db_default="", default="", max_length=64),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(
                fields=["agent", "agent_version", "id", "created_at"], name="execution_by_version"
            ),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(
                condition=models.Q(("traffic", "trial")),
                fields=["project", "id", "created_at"],
                name="execution_trial",
            ),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(
                condition=models.Q(("rating", ""), _negated=True),
                fields=["project", "rating", "id", "created_at"],
                include=("agent", "agent_version", "traffic"),
                name="execution_by_rating",
            ),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(
                condition=models.Q(("label", ""), _negated=True),
                fields=["project", "label", "id", "created_at"],
                name="execution_by_label",
            ),
        ),
        migrations.AddField(
            model_name="feedback",
            name="execution",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="feedback",
                to="executions.execution",
            ),
        ),
        migrations.AddConstraint(
            model_name="feedback",
            constraint=models.UniqueConstraint(
                fields=("execution", "author_id"), name="feedback_is_unique"
            ),
        ),
    ]
