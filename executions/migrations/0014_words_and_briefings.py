from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import django.contrib.postgres.indexes
import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models

import console.db.fields
import console.db.words
from agents.llm.messages import read_reply, text_of
from console.db.words import opening_of, vector_in

BATCH = 500
# Without them the planner always takes the index, and its statistics hold nobody's words.
NO_STATISTICS = """
    ALTER TABLE executions_words
        ALTER vector SET STATISTICS 0, ALTER opening SET STATISTICS 0;
    ALTER TABLE executions_session ALTER words SET STATISTICS 0
"""
SET_SESSIONS = """
    UPDATE executions_session SET words = new.words::tsvector
    FROM unnest(%s::text[], %s::text[]) new (id, words) WHERE executions_session.id = new.id
"""
COPY_WORDS = "COPY executions_words (execution_id, part_of, opening, vector, is_final) FROM STDIN"


def batches(rows: Any) -> Iterator[list[Any]]:
    last = ""
    while batch := list(rows.filter(id__gt=last).order_by("id")[:BATCH]):
        yield batch
        last = batch[-1][0]


def index_sessions(apps: Apps, editor: Any) -> None:
    sessions = apps.get_model("executions", "Session").objects
    for batch in batches(sessions.values_list("id", "project", "title", "user", "metadata")):
        vectors = [vector_in(project, told) for _, project, *told in batch]
        editor.execute(SET_SESSIONS, [[row[0] for row in batch], vectors])


def index_executions(apps: Apps, editor: Any) -> None:
    kept = apps.get_model("executions", "Execution").objects.filter(redacted_at=None)
    named_by = ["user", "metadata", "node__run__metadata"]
    facts = kept.values_list("id", "project", "session", "tree", "finished_at", *named_by)
    contents = apps.get_model("executions", "Content").objects
    spoken = contents.filter(kind__in=["input", "output", "partial", "reply"])
    for batch in batches(facts):
        inputs, answers = {}, defaultdict(list)
        own = spoken.filter(execution__gte=batch[0][0], execution__lte=batch[-1][0])
        for id, kind, value in own.values_list("execution", "kind", "value").iterator(100):
            if kind == "input":
                inputs[id] = value
            else:
                answers[id].append(text_of(read_reply(value)) if kind == "reply" else value)
        with editor.connection.cursor() as cursor, cursor.copy(COPY_WORDS) as copy:
            for id, project, session, tree, finished_at, *told in batch:
                part_of = session or (tree if tree.startswith("run_") else "")
                vector = vector_in(project, [told, inputs.get(id), answers[id]])
                copy.write_row([id, part_of, opening_of(inputs.get(id)), vector, bool(finished_at)])


class Migration(migrations.Migration):
    dependencies = [
        ("access", "0004_key_rested_at"),
        ("agents", "0003_current_is_not_unique"),
        ("drafts", "0001_initial"),
        ("executions", "0013_earlier_labels"),
        ("runs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Briefing",
            fields=[
                ("digest", models.CharField(max_length=32, primary_key=True, serialize=False)),
                (
                    "value",
                    console.db.fields.OrderedJSONField(
                        help_text="See `executions.engine.briefings`."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Words",
            fields=[
                (
                    "execution",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="words",
                        serialize=False,
                        to="executions.execution",
                    ),
                ),
                (
                    "part_of",
                    models.CharField(
                        blank=True, db_collation="C", help_text="Its session or run.", max_length=40
                    ),
                ),
                (
                    "opening",
                    models.TextField(
                        blank=True, help_text="The first words of its input, for lists."
                    ),
                ),
                ("vector", console.db.words.WordsField()),
                ("is_final", models.BooleanField(default=False)),
            ],
            options={
                "verbose_name_plural": "words",
            },
        ),
        migrations.AddField(
            model_name="execution",
            name="is_erased",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="Its user was, with all that the caller sent.",
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="words",
            field=console.db.words.WordsField(
                db_default="", default="", help_text="Of its title, user and metadata."
            ),
        ),
        migrations.AddField(
            model_name="step",
            name="briefing",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                help_text="A `Briefing`'s digest.",
                max_length=32,
            ),
        ),
        migrations.AlterField(
            model_name="content",
            name="kind",
            field=models.CharField(
                choices=[
                    ("input", "The execution's input"),
                    ("conversation", "The messages, instructions and tools that came with it"),
                    ("variables", "The values that the call gave"),
                    ("attachments", "The files of an input or a result, without their bytes"),
                    ("output", "The execution's output"),
                    ("prompt", "What we told the model before a call"),
                    ("briefing", "A briefing that has a caller's instructions, tools or settings"),
                    ("reply", "The model's message"),
                    ("partial", "The text of a reply that was cut off or stopped"),
                    ("arguments", "A tool's arguments"),
                    ("result", "A tool's result"),
                    ("memory", "The revision of a memory file that a call saw or wrote"),
                    ("screenshot", "The browser after a call, as a JPEG in Base64"),
                    ("detail", "An error in the words of a provider, tool or person"),
                    ("response", "What a callback's receiver answered"),
                    ("reason", "Why a call was allowed or denied"),
                ],
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="briefing",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="access.project",
            ),
        ),
        migrations.RunSQL(NO_STATISTICS, migrations.RunSQL.noop),
        migrations.RunPython(index_sessions, migrations.RunPython.noop),
        migrations.RunPython(index_executions, migrations.RunPython.noop),
        migrations.AddIndex(
            model_name="session",
            index=django.contrib.postgres.indexes.GinIndex(
                fields=["words"], name="session_by_words"
            ),
        ),
        migrations.AddIndex(
            model_name="words",
            index=django.contrib.postgres.indexes.GinIndex(
                condition=models.Q(("is_final", True)), fields=["vector"], name="words_by_vector"
            ),
        ),
        migrations.AddIndex(
            model_name="words",
            index=models.Index(
                condition=models.Q(("is_final", False)),
                fields=["execution"],
                name="words_under_way",
            ),
        ),
        migrations.AddIndex(
            model_name="words",
            index=models.Index(
                condition=models.Q(("part_of", ""), _negated=True),
                fields=["part_of", "execution"],
                name="words_by_whole",
            ),
        ),
    ]
