"""A page's accessibility tree as compact text, with a reference for each thing to click or fill.

A reference is a hash of what its element is and says, so it means the same after a reload, in any
browser. In a row or list item it covers that text too: once the rows have shifted, "Delete" is
still that of the same row, or is gone.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Node = dict[str, Any] | str  # As Playwright's `aria_snapshot_json` gives them.

TEXT_FIELDS = {"textbox", "searchbox", "combobox", "spinbutton", "slider"}
FIELDS = TEXT_FIELDS | {"checkbox", "radio", "switch", "listbox"}
CONTROLS = FIELDS | {"link", "button", "tab", "option", "treeitem"}
CONTROLS |= {"menuitem", "menuitemcheckbox", "menuitemradio"}
RECORDS = {"row", "listitem", "article"}
BLOCKS = {"generic", "paragraph", "list", "table", "rowgroup", "blockquote", "iframe", "figure"}
LANDMARKS = {"navigation", "main", "dialog", "alertdialog", "alert", "form", "contentinfo"}
GROUPS = {"group", "radiogroup", "region"}
STATES = ("checked", "selected", "pressed", "expanded", "disabled", "invalid")
MAX_URL_LENGTH = 200


@dataclass(frozen=True)
class Control:
    selector: str  # Good for as long as this document is.
    is_list: bool


class Outline:
    def __init__(self, nodes: list[Node]) -> None:
        self.controls: dict[str, Control] = {}
        self.filled: set[str] = set()  # The references of fields that hold something.
        self._namesakes = Counter[str]()
        self._fields: list[str] = []
        lines = (" ".join(line.split()) for line in self._all(nodes, record="").splitlines())
        self.text = "\n".join(filter(None, lines))
        self.fields = _digest(self._fields)

    def _all(self, nodes: list[Node], record: str) -> str:
        return " ".join(self._one(node, record) for node in nodes)

    def _one(self, node: Node, record: str) -> str:
        if isinstance(node, str):
            return node
        role, name = node["role"], node.get("name", "")
        if "ref" in node and (role in CONTROLS or node.get("cursor") == "pointer"):
            return self._control(node, record)
        if role == "group" and "ref" in node and (summary := _summary(node)):
            rest = self._all(_inside(node)[1:], record)
            return f"\n{self._control(summary | {'role': 'button'}, record)}\n{rest}\n"
        if role in RECORDS:
            record = _words(node)
        if role == "row":
            cells = (" ".join(self._one(cell, record).split()) for cell in _inside(node))
            return f"\n| {' | '.join(cells)} |\n"
        inside = self._all(_inside(node), record).strip()
        if role == "heading":
            return f"\n{'#' * min(node.get('level', 2), 6)} {inside or name}\n"
        if role == "listitem":
            return f"\n- {inside}\n"
        if role == "img":
            return f"(image: {name})" if name else ""
        if role in LANDMARKS or (role in GROUPS and name):
            return f"\n<{f'{role} {name}'.strip()}>\n{inside}\n</{role}>\n"
        return f"\n{inside or name}\n" if role in BLOCKS | RECORDS else inside or name

    def _control(self, node: dict[str, Any], record: str) -> str:
        role = "clickable" if node["role"] == "generic" else node["role"]
        is_container = any("ref" in each and each["role"] in CONTROLS for each in _below(node))
        label = node.get("name") or node.get("placeholder") or ""
        if not (label or role in FIELDS or is_container):
            label = _words(node)
        options = [each for each in _below(node) if each["role"] == "option" and "ref" not in each]
        reference = self._reference(role, label, record)
        self.controls[reference] = Control(f"aria-ref={node['ref']}", is_list=bool(options))
        facts = [reference, role, _quoted(label) if label else ""]
        if options:
            facts += ["=", *(_quoted(_words(each)) for each in options if each.get("selected"))]
            facts += ["of", ", ".join(_quoted(_words(each)) for each in options)]
        elif role in TEXT_FIELDS and node.get("text"):
            facts += ["=", _quoted(node["text"])]
        facts += [state for state in STATES if node.get(state)]
        if len(url := node.get("url", "")) <= MAX_URL_LENGTH:
            facts.append(url)
        line = f"[{' '.join(filter(None, facts))}]"
        if role in FIELDS:
            self._fields.append(line)
        if "=" in facts:
            self.filled.add(reference)
        return f"{line} {self._all(_inside(node), record)}" if is_container else line

    def _reference(self, *identity: str) -> str:
        stem = _digest(identity)[:6]
        self._namesakes[stem] += 1
        return stem if self._namesakes[stem] == 1 else f"{stem}-{self._namesakes[stem]}"


def _inside(node: dict[str, Any]) -> list[Node]:
    return node.get("children") or ([node["text"]] if "text" in node else [])


def _below(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for child in node.get("children", []):
        if not isinstance(child, str):
            yield child
            yield from _below(child)


def _summary(group: dict[str, Any]) -> dict[str, Any] | None:
    """The <summary> of a <details>, which has no role of its own."""
    match _inside(group):
        case [dict({"role": "generic", "name": _, "ref": _}) as first, *_]:
            return first
    return None


def _words(node: Node) -> str:
    """Less what its fields hold, so that typing changes no reference."""
    if isinstance(node, str):
        return node
    if node["role"] in FIELDS:
        return ""
    return " ".join(filter(None, map(_words, _inside(node)))) or str(node.get("name", ""))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
