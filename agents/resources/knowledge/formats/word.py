import io
from itertools import groupby
from typing import TYPE_CHECKING

from agents.resources.knowledge import limits
from agents.resources.knowledge.formats import Converted
from agents.resources.knowledge.formats.office import open_zip, refusing_damage
from agents.resources.knowledge.formats.tables import Row, table_text
from console.validation.html import html_to_markdown

if TYPE_CHECKING:
    from bs4 import Tag

STYLES = "p[style-name='Title'] => h1:fresh\nb =>\ni =>"
MAX_SPAN = 63  # The most columns that Word allows.


def word_text(content: bytes) -> Converted:
    import mammoth
    from bs4 import BeautifulSoup

    with refusing_damage(content, ".docx"):
        open_zip(content, limits.MAX_WORD_BYTES)
        html = mammoth.convert_to_html(
            io.BytesIO(content),
            style_map=STYLES,
            include_embedded_style_map=False,
            convert_image=lambda image: [],
        ).value
    parts = []
    blocks = BeautifulSoup(html, "html.parser").find_all(recursive=False)
    for are_tables, group in groupby(blocks, lambda block: block.name == "table"):
        if are_tables:
            parts += [table_text(_rows(table)) for table in group]
        else:
            parts.append(html_to_markdown("".join(map(str, group))))
    return Converted("\n\n".join(parts))


def _rows(table: "Tag") -> list[Row]:
    """A cell that spans rows is in each of them."""
    lines = [line for line in table("tr") if line.find_parent("table") is table]
    rows: list[dict[int, str]] = [{} for _ in lines]
    for number, line in enumerate(lines):
        column = 0
        for cell in line(["td", "th"], recursive=False):
            while column in rows[number]:
                column += 1
            across = min(int(str(cell.get("colspan", "1"))), MAX_SPAN)
            spanned = dict(enumerate([_text(cell), *[""] * (across - 1)], start=column))
            for row in rows[number : number + int(str(cell.get("rowspan", "1")))]:
                row.update(spanned)
    return [[row.get(column, "") for column in range(max(row, default=0) + 1)] for row in rows]


def _text(cell: "Tag") -> str:
    for block in cell(["p", "li", "br", "h1", "h2", "h3", "h4", "h5", "h6"]):
        block.insert(0, "\n")
    return cell.get_text().strip()
