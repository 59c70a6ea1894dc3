"""The Agent Skills format: a `SKILL.md` that opens with YAML between two lines of `---`."""

import re
import unicodedata
from dataclasses import dataclass

import yaml

from console.errors import Invalid
from console.validation.text import storable

MAIN_FILE = "SKILL.md"
MAX_NAME_LENGTH = 64
MAX_HEADER_LENGTH = 20_000
# Published skills go over the format's limits, so those only warn. Every prompt carries the
# description, so it has a firm limit as well.
ADVISED_LENGTHS = {"description": 1024, "compatibility": 500}
MAX_DESCRIPTION_LENGTH = 4096

OPENING = re.compile(r"\s*---[ \t]*\n")
CLOSING = re.compile(r"^---[ \t]*$", re.MULTILINE)
WORD = re.compile(r"[^\W_]+")
# A field whose value has no quotes, with the indented lines that go on from it.
PLAIN_FIELD = re.compile(r"^([\w-]+:) +([^\s\"'|>].*(?:\n +\S.*)*)", re.MULTILINE)
COLON = re.compile(r":(\s|$)")


@dataclass(frozen=True)
class Header:
    name: str
    description: str
    is_offered: bool  # To the model.
    warnings: list[str]


def read_header(text: str) -> Header:
    """Of a `SKILL.md` whose lines end in line feeds."""
    # Text copied from a web page has no-break spaces, which YAML doesn't take for spaces.
    source = _front_matter(text.replace("\N{NO-BREAK SPACE}", " "))
    try:
        fields = _fields(source)
    except Invalid:
        fields = _fields(source := _with_colons_quoted(source))
    written, description = _required(fields, "name"), _required(fields, "description")
    if not (name := _usable(written)):
        raise _refusal(
            "The name needs letters or digits, as in refund-policy.", fields["name"].start_mark.line
        )
    if len(description) > MAX_DESCRIPTION_LENGTH:
        raise _refusal(
            f"The description has {len(description):,} characters. "
            f"Shorten it to {ADVISED_LENGTHS['description']:,}, and move the rest below the ---.",
            fields["description"].start_mark.line,
        )
    warnings = _warnings(fields, source)
    if name != written:
        warnings.append(f"It is called {name} here: a name is lowercase words and hyphens.")
    switch = fields.get("disable-model-invocation")
    if is_withheld := bool(switch and str(switch.value).lower() in ("true", "yes", "on")):
        warnings.append("No model is offered this skill, because of disable-model-invocation.")
    return Header(name, description, not is_withheld, warnings)


def _usable(name: str) -> str:
    words = WORD.findall(unicodedata.normalize("NFC", name.lower()))
    return "-".join(words)[:MAX_NAME_LENGTH].rstrip("-")


def _with_colons_quoted(source: str) -> str:
    """`description: Use when: asked` isn't YAML, but people write it and other tools read it."""

    def quoted(field: re.Match[str]) -> str:
        value = field[2].rstrip().replace("'", "''")
        return f"{field[1]} '{value}'" if COLON.search(value) else field[0]

    return PLAIN_FIELD.sub(quoted, source)


def _front_matter(text: str) -> str:
    """From the start of the file, so that YAML counts lines as an editor does."""
    if not (opening := OPENING.match(text)):
        raise _refusal("Start with a line of ---, then name: and description:, then --- again.", 0)
    if not (closing := CLOSING.search(text, opening.end())):
        raise _refusal("Close the opening --- with another line of --- after the description.", 0)
    if closing.start() > MAX_HEADER_LENGTH:
        raise _refusal(f"Keep the YAML under {MAX_HEADER_LENGTH:,} characters.", 0)
    return "\n" * opening[0].count("\n") + text[opening.end() : closing.start()]


def _fields(source: str) -> dict[str, yaml.Node]:
    """Left as nodes, which know their lines, and keep `name: 2024` as text."""
    try:
        root = yaml.compose(source, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        raise _refusal(
            f"This isn't valid YAML: {error.problem}. "
            "Indent with spaces, and put quotes around a value that holds a colon.",
            mark.line if mark else 0,
        ) from None
    except yaml.reader.ReaderError as error:
        line = source.count("\n", 0, error.position)
        raise _refusal("Remove the control character.", line) from None
    except (RecursionError, ValueError, OverflowError):
        raise _refusal("The YAML is nested too deeply, or escapes no real character.", 0) from None
    if not isinstance(root, yaml.MappingNode):
        raise _refusal("Give name: and description: between the lines of ---, a line each.", 0)
    fields: dict[str, yaml.Node] = {}
    for key, value in root.value:
        if isinstance(key, yaml.ScalarNode) and fields.setdefault(key.value, value) is not value:
            raise _refusal("This field was given before. Keep one.", key.start_mark.line)
    return fields


def _required(fields: dict[str, yaml.Node], key: str) -> str:
    if not (node := fields.get(key)):
        raise _refusal(f"Add a line “{key}: …” between the lines of ---.", 0)
    if not isinstance(node, yaml.ScalarNode):
        raise _refusal(f"The {key} must be text. Put quotes around it.", node.start_mark.line)
    if not (text := storable(str(node.value)).strip()):
        raise _refusal(f"The {key} can't be empty.", node.start_mark.line)
    return text


def _warnings(fields: dict[str, yaml.Node], source: str) -> list[str]:
    warnings = [
        f"The {key} has {length:,} characters, and the format allows {limit:,}. "
        "It is kept whole, but other tools may refuse it."
        for key, limit in ADVISED_LENGTHS.items()
        if key in fields and (length := len(str(fields[key].value).strip())) > limit
    ]
    description = fields["description"]
    is_plain = isinstance(description, yaml.ScalarNode) and not description.style
    if is_plain and source[description.end_mark.index :].lstrip(" ").startswith("#"):
        warnings.append(
            "The description ends at its #, where a YAML comment starts. "
            "Put quotes around it to keep the rest."
        )
    return warnings


def _refusal(message: str, line_index: int) -> Invalid:
    return Invalid({"text": f"{MAIN_FILE}, line {line_index + 1}: {message}"})
