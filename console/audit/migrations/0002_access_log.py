import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("audit", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Reading",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("project_id", models.CharField(max_length=40)),
                ("hour", models.DateTimeField()),
                ("at", models.DateTimeField(help_text="The first time in that hour.")),
                ("reader_kind", models.CharField(max_length=10)),
                ("reader_id", models.CharField(max_length=40)),
                ("reader_name", models.TextField()),
                ("address", models.CharField(blank=True, max_length=45)),
                ("record_type", models.CharField(max_length=20)),
                ("record_id", models.CharField(max_length=40)),
                ("user", models.CharField(blank=True, db_default="", default="", max_length=256)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["project_id", "id", "at"], name="reading_by_project"),
                    models.Index(
                        condition=models.Q(("user", ""), _negated=True),
                        fields=["project_id", "user", "id"],
                        name="reading_by_user",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("record_id", "record_type", "reader_id", "hour"),
                        name="reading_is_unique",
                    )
                ],
            },
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="reading",
            trigger=pgtrigger.compiler.Trigger(
                name="only_forget_the_user",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="\n                    IF NEW.\"user\" = '' AND to_jsonb(NEW) - 'user' = to_jsonb(OLD) - 'user' THEN\n                        RETURN NEW;\n                    END IF;\n                    RAISE EXCEPTION 'The access log only ever forgets a user.';\n                ",
                    hash="486211a5c3493747b0c496a0d353d487ae754833",
                    operation="UPDATE OR DELETE",
                    pgid="pgtrigger_only_forget_the_user_688e4",
                    table="audit_reading",
                    when="BEFORE",
                ),
            ),
        ),
    ]
