from django.db import migrations

# A caller's label wasn't recorded. A trigger's is known for the work since its last edit.
STARTED = {
    "channels_channel": "SELECT channel_id, execution_id FROM channels_receipt",
    "automations_automation": "SELECT automation_id, execution_id FROM automations_tick",
}
FIND_LABELS = [
    f"""
    UPDATE executions_execution AS execution SET label = trigger.label
    FROM ({started}) AS started (trigger_id, execution_id)
    JOIN {table} AS trigger ON trigger.id = trigger_id
    WHERE execution.id = execution_id AND trigger.label IS NOT NULL
        AND execution.created_at >= trigger.updated_at
    """
    for table, started in STARTED.items()
]
PASS_TO_SESSIONS = """
    UPDATE executions_session AS session SET label = turn.label
    FROM executions_execution AS turn WHERE turn.session_id = session.id AND turn.label <> ''
"""


class Migration(migrations.Migration):
    dependencies = [
        ("automations", "0001_initial"),
        ("channels", "0001_initial"),
        ("executions", "0012_labels_and_feedback"),
    ]

    operations = [migrations.RunSQL([*FIND_LABELS, PASS_TO_SESSIONS], migrations.RunSQL.noop)]
