import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest
from typing import Any

from agents.resources.knowledge import limits
from agents.resources.knowledge.chunking import PAGE_BREAK
from agents.resources.knowledge.formats import Converted, Unreadable
from agents.resources.knowledge.formats.office import open_zip, refusing_damage
from agents.resources.knowledge.formats.tables import Row, table_text


def slides_text(content: bytes) -> Converted:
    """Each slide is a page."""
    import pptx

    with refusing_damage(content, ".pptx"):
        open_zip(content)
        slides = list(pptx.Presentation(io.BytesIO(content)).slides)
        if len(slides) > limits.MAX_PAGES:
            raise Unreadable(f"has over {limits.MAX_PAGES:,} slides. Split it.")
        hidden = [slide.element.get("show") in ("0", "false") for slide in slides]
        pages = [
            "" if is_hidden else "\n\n".join(filter(None, _parts(slide)))
            for slide, is_hidden in zip(slides, hidden, strict=True)
        ]
    numbers = [str(number) for number, is_hidden in enumerate(hidden, start=1) if is_hidden]
    warnings = [f"Hidden slides were left out: {', '.join(numbers)}."] if numbers else []
    return Converted(PAGE_BREAK.join(pages).replace("\v", "\n"), warnings)


def _parts(slide: Any) -> Iterator[str]:
    if (title := slide.shapes.title) is not None and title.text.strip():
        yield f"# {' '.join(title.text.split())}"
    yield from _texts([shape for shape in slide.shapes if shape != title])
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
        yield notes.text.strip() and f"Notes: {notes.text.strip()}"


def _texts(shapes: Any) -> Iterator[str]:
    """In the order that they are read in, not the one that they were drawn in."""
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if shape.has_text_frame:
            yield shape.text_frame.text.strip()
        elif getattr(shape, "has_table", False):
            yield table_text(_rows(shape.table))
        elif getattr(shape, "has_chart", False):
            with suppress(ValueError):  # A kind that the library doesn't know, such as 3-D bars.
                yield from _figures(shape.chart)
        else:
            yield from _texts(getattr(shape, "shapes", []))


def _figures(chart: Any) -> Iterator[str]:
    """A table for each plot that has categories, with a column for each series."""
    if chart.has_title:
        yield chart.chart_title.text_frame.text.strip()
    for plot in chart.plots:
        if names := [" ".join(labels) for labels in plot.categories.flattened_labels]:
            columns = [["Category", *names]]
            for series in plot.series:
                values = ["" if value is None else f"{value:.15g}" for value in series.values]
                columns.append([series.name or "Value", *values])
            yield table_text([list(row) for row in zip_longest(*columns, fillvalue="")])


def _rows(table: Any) -> list[Row]:
    """A cell that spans rows is in each of them."""
    cells = [list(row.cells) for row in table.rows]
    rows = [["" if cell.is_spanned else cell.text for cell in row] for row in cells]
    for number, row in enumerate(cells):
        for column, cell in enumerate(row):
            if cell.is_merge_origin:
                for below in rows[number + 1 : number + cell.span_height]:
                    below[column] = cell.text
    return rows
