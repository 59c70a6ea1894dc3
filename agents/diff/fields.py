"""The changes between two JSON documents, such as agent configs or profile definitions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

Path = tuple[str, ...]

# Lists of objects, and the key that says which item is which.
IDENTITIES: dict[Path, str] = {
    ("mcpServers",): "name",
    ("multiagent", "roster"): "role",
    ("defaults", "resources"): "memoryStoreId",
}
# Fields that are read, and merged, line by line.
TEXTS: set[Path] = {("system",), ("instructions",)}

# Stands for a key or an item that isn't there, which is not the same as a null.
ABSENT: Any = object()


@dataclass(frozen=True)
class Change:
    """One difference. A reordered list of objects has their identities as its values."""

    segments: Path
    before: Any
    after: Any
    kind: Literal["added", "removed", "changed", "reordered"] = "changed"

    @property
    def path(self) -> str:
        return ".".join(self.segments)

    @property
    def is_text(self) -> bool:
        return self.segments in TEXTS

    @property
    def is_list(self) -> bool:
        """Whether it is a list of plain strings, best shown as `added`, `removed` and `kept`."""
        sides = [side for side in (self.before, self.after) if side is not None]
        return bool(sides) and all(map(is_strings, sides))

    @property
    def added(self) -> list[str]:
        return [item for item in self.after or () if item not in (self.before or ())]

    @property
    def removed(self) -> list[str]:
        return [item for item in self.before or () if item not in (self.after or ())]

    @property
    def kept(self) -> list[str]:
        return [item for item in self.after or () if item in (self.before or ())]


def changes(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[Change]:
    """Every difference, in the order of the fields. Empty exactly when the two are equal."""
    return list(_compare_keys((), before, after))


def changed_fields(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    """The names of the top-level fields that differ."""
    return [
        name
        for name in {**before, **after}
        if not same(before.get(name, ABSENT), after.get(name, ABSENT))
    ]


def same(one: Any, other: Any) -> bool:
    """Equality as JSON has it: 1 is 1.0, but it isn't true."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def is_strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def by_identity(path: Path, items: Any) -> dict[str, Any] | None:
    """A list's items by their identity, or None if they can't be told apart."""
    if path not in IDENTITIES or not isinstance(items, list):
        return None
    indexed = {item[IDENTITIES[path]]: item for item in items}
    return indexed if len(indexed) == len(items) else None


def is_reordered(before: Mapping[str, Any], after: Mapping[str, Any]) -> bool:
    """Whether the keys that both have stand in another order."""
    return [key for key in before if key in after] != [key for key in after if key in before]


def _compare_keys(
    path: Path, before: Mapping[str, Any], after: Mapping[str, Any]
) -> Iterator[Change]:
    for key in {**before, **after}:
        if key not in before:
            yield Change((*path, key), None, after[key], "added")
        elif key not in after:
            yield Change((*path, key), before[key], None, "removed")
        elif not same(before[key], after[key]):
            yield from _compare((*path, key), before[key], after[key])


def _compare(path: Path, before: Any, after: Any) -> Iterator[Change]:
    old_items, new_items = by_identity(path, before), by_identity(path, after)
    if isinstance(before, dict) and isinstance(after, dict):
        yield from _compare_keys(path, before, after)
    elif old_items is not None and new_items is not None:
        yield from _compare_keys(path, old_items, new_items)
        if is_reordered(old_items, new_items):
            yield Change(path, list(old_items), list(new_items), "reordered")
    elif is_strings(before) and is_strings(after) and sorted(before) == sorted(after):
        yield Change(path, before, after, "reordered")
    elif before is None or after is None:
        yield Change(path, before, after, "added" if before is None else "removed")
    else:
        yield Change(path, before, after)
