import json
from typing import Any

from django.core.exceptions import ValidationError

from console.errors import Invalid
from console.text import require_storable


def to_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


def from_text(text: str) -> Any:
    try:
        value = json.loads(text)
        require_storable(value)
    except ValueError as error:
        raise ValidationError(f"This isn't JSON: {error}") from None
    except RecursionError:
        raise ValidationError("This JSON is nested too deeply.") from None
    except Invalid as error:
        raise ValidationError(error.problems[0]["message"]) from None
    return value
