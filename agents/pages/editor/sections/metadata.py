from collections.abc import Iterator

from agents.config.definition import Snapshot
from agents.pages.editor.fields import CODE, Line, Text
from agents.pages.editor.parts import Part, Places, Row, Section, Source, joined, rows


class MetadataRow(Row):
    name = Line("Key", **CODE)
    text = Text("Value", rows="1")


class Metadata(Section):
    slug, title, icon = "metadata", "Metadata", "tag"

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        stored = [{"name": key, "text": text} for key, text in source.base["metadata"].items()]
        self.rows = rows(MetadataRow, source.data, "metadata", stored)

    def config(self) -> Snapshot:
        pairs = [(row.value("name"), row.value("text")) for row in self.rows]
        return {"metadata": {key: text for key, text in pairs if key and text}}

    def places(self) -> Places:
        places: Places = {}
        for row in self.rows:
            places["metadata"] = row["name"]
            places[f"metadata.{row.value('name')}"] = row["text"]
        return places

    def parts(self) -> Iterator[Part]:
        yield from self.rows

    def check(self) -> None:
        seen = set()
        for row in self.rows:
            key, text = row.value("name"), row.value("text")
            if key and key in seen:
                row.add_error("name", "Another row has this key.")
            elif text and key == "":
                row.add_error("name", "Give this value a key.")
            elif key and text == "":
                row.add_error("text", "Enter a value, or remove the row.")
            seen.add(key)

    @property
    def summary(self) -> str:
        return joined(*self.config()["metadata"])
