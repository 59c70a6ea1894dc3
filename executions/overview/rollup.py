"""Moving finished executions into the sums."""

from django.db import connection

from executions.overview.models import Span

BATCH = 20_000
BAND_RATIO = 1.1  # Band n holds the durations nearest to 1.1ⁿ milliseconds.

SLOT = "project_id, subject, span, start, version, label"
TALLY = f"{SLOT}, executions, failures, timed, seconds, tokens, cost"
FREQUENCY = f"{SLOT}, kind, value, executions"

# What the executions named by a table `chosen` add to the sums. The rollup saves these rows, and
# readers add them to the saved ones. The array makes PostgreSQL look each execution up by its id,
# however stale its statistics of the fast-changing `overview_uncounted` are.
SUMS_OF_CHOSEN = f"""
    facts AS MATERIALIZED (
        SELECT project_id, created_at, coalesce(agent_version, 0) AS version, label,
            coalesce(agent_id, 'profile:' || nullif(profile_key, ''), 'inline') AS subject,
            CASE WHEN status = 'FAILED' THEN error_code END AS cause,
            date_part('epoch', finished_at - started_at) AS seconds,
            coalesce(input_tokens + output_tokens, input_tokens, output_tokens) AS tokens,
            cost_usd
        FROM executions_execution
        WHERE id = ANY(ARRAY(SELECT execution_id FROM chosen)) AND traffic = 'live'
    ),
    slotted AS (
        SELECT *, date_trunc(span, created_at, 'UTC') AS start
        FROM facts, unnest(%(spans)s::text[]) AS span {{where}}
    ),
    new_tallies AS (
        SELECT {SLOT}, count(*) AS executions, count(cause) AS failures,
            count(seconds) AS timed, coalesce(sum(seconds), 0) AS seconds,
            sum(tokens)::bigint AS tokens, sum(cost_usd) AS cost
        FROM slotted GROUP BY {SLOT}
    ),
    new_frequencies AS (
        SELECT project_id, coalesce(subject, '') AS subject, span, start,
            coalesce(version, 0) AS version, coalesce(label, '') AS label, kind, value,
            count(*) AS executions
        FROM slotted, LATERAL (VALUES
            ('cause', cause),
            ('band', CASE WHEN seconds IS NOT NULL THEN
                round(ln(greatest(seconds * 1000, 1)) / ln({BAND_RATIO}::float))::text END)
        ) AS seen (kind, value)
        WHERE value IS NOT NULL
        GROUP BY project_id, span, start, kind, value, ROLLUP ((subject, version, label))
    )
"""

ROLL_UP = f"""
    WITH chosen AS (
        DELETE FROM overview_uncounted WHERE execution_id = ANY(ARRAY(
            SELECT execution_id FROM overview_uncounted
            WHERE (SELECT finished_at FROM executions_execution WHERE id = execution_id) IS NOT NULL
            LIMIT %(batch)s
        ))
        RETURNING execution_id
    ),
    {SUMS_OF_CHOSEN.format(where="")},
    tallied AS (
        INSERT INTO overview_tally AS kept ({TALLY}) SELECT * FROM new_tallies
        ON CONFLICT ({SLOT}) DO UPDATE SET
            executions = kept.executions + excluded.executions,
            failures = kept.failures + excluded.failures,
            timed = kept.timed + excluded.timed,
            seconds = kept.seconds + excluded.seconds,
            tokens = coalesce(kept.tokens + excluded.tokens, kept.tokens, excluded.tokens),
            cost = coalesce(kept.cost + excluded.cost, kept.cost, excluded.cost)
    ),
    counted AS (
        INSERT INTO overview_frequency AS kept ({FREQUENCY}) SELECT * FROM new_frequencies
        ON CONFLICT ({SLOT}, kind, value)
        DO UPDATE SET executions = kept.executions + excluded.executions
    )
    SELECT count(*) FROM chosen
"""


def roll_up() -> None:
    """Safe to repeat or interrupt: only the statement that deletes a row counts it."""
    with connection.cursor() as cursor:
        while (
            cursor.execute(ROLL_UP, {"batch": BATCH, "spans": Span.values}).fetchone()[0] == BATCH
        ):
            pass
