"""Adding to an execution's words as it goes. Under the tree's lock."""

from typing import Any

from agents.llm.messages import calls_of, read_reply, text_of
from console.db import sql
from console.db.words import MAX_WORDS, as_vector
from executions.models import Execution, Step

ADD = """
    UPDATE executions_words SET is_final = $3,
        vector = CASE WHEN length(vector) <= $4 THEN vector || $2::tsvector ELSE vector END
    WHERE execution_id = $1
"""


def add_words(execution: Execution, said: Any, *, is_final: bool = False) -> None:
    vector = as_vector(said)
    if vector or is_final:
        sql.run(ADD, execution.id, vector, is_final, 2 * MAX_WORDS)


def said_in(step: Step, content: dict[str, Any]) -> list[str]:
    """What the user or the model said between the input and the output."""
    said = [content.get("partial"), step.for_caller and content.get("prompt")]
    if "reply" in content and calls_of(reply := read_reply(content["reply"])):
        said.append(text_of(reply))
    return [text for text in said if text]
