import django.db.models.deletion
from django.db import migrations, models

# The sums are made anew from the executions, by `roll_up`.
COUNT_AGAIN = """
    INSERT INTO overview_uncounted (execution_id, project_id)
    SELECT id, project_id FROM executions_execution ON CONFLICT DO NOTHING;
"""


class Migration(migrations.Migration):
    dependencies = [
        ("access", "0004_key_rested_at"),
        ("executions", "0012_labels_and_feedback"),
        ("overview", "0001_initial"),
    ]

    operations = [
        migrations.DeleteModel(name="Frequency"),
        migrations.DeleteModel(name="Tally"),
        migrations.CreateModel(
            name="Frequency",
            fields=[
                ("subject", models.TextField(blank=True, db_collation="C")),
                (
                    "span",
                    models.CharField(
                        choices=[("hour", "Hour"), ("day", "Day")], db_collation="C", max_length=4
                    ),
                ),
                ("start", models.DateTimeField()),
                ("version", models.PositiveIntegerField(help_text="An agent's, else 0.")),
                ("label", models.TextField(blank=True, db_collation="C")),
                ("executions", models.PositiveIntegerField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "project",
                        "subject",
                        "span",
                        "start",
                        "version",
                        "label",
                        "kind",
                        "value",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("cause", "Cause"), ("band", "Band")],
                        db_collation="C",
                        max_length=5,
                    ),
                ),
                ("value", models.TextField(db_collation="C")),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="access.project",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("subject", models.TextField(blank=True, db_collation="C")),
                (
                    "span",
                    models.CharField(
                        choices=[("hour", "Hour"), ("day", "Day")], db_collation="C", max_length=4
                    ),
                ),
                ("start", models.DateTimeField()),
                ("version", models.PositiveIntegerField(help_text="An agent's, else 0.")),
                ("label", models.TextField(blank=True, db_collation="C")),
                ("executions", models.PositiveIntegerField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "project",
                        "subject",
                        "span",
                        "start",
                        "version",
                        "label",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("failures", models.PositiveIntegerField()),
                (
                    "timed",
                    models.PositiveIntegerField(
                        help_text="How many started, and so have a duration."
                    ),
                ),
                ("seconds", models.FloatField()),
                ("tokens", models.PositiveBigIntegerField(null=True)),
                ("cost", models.DecimalField(decimal_places=10, max_digits=24, null=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="access.project",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["project", "span", "start"], name="tally_by_time")
                ],
            },
        ),
        migrations.RunSQL(COUNT_AGAIN),
    ]
