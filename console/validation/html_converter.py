"""markdownify, in time that grows no faster than the page."""

import contextlib
import textwrap
from typing import Any
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

UNSEEN = {"script", "style", "template", "svg", "img"}
MAX_DEPTH = 150


class Converter(MarkdownConverter):
    depth = 0

    def process_tag(self, node: Tag, parent_tags: Any = None) -> str:
        if node.name in UNSEEN:
            return ""
        if self.depth == MAX_DEPTH:  # Tags that were never closed.
            return node.get_text(" ")
        self.depth += 1
        text: str = super().process_tag(node, parent_tags)  # type: ignore[misc]
        self.depth -= 1
        return text

    def convert_li(self, el: Tag, text: str, parent_tags: Any) -> str:
        """markdownify would count the items before each numbered one again."""
        if not (text.strip() and el.parent and el.parent.name == "ol"):
            return str(super().convert_li(el, text, parent_tags))  # type: ignore[misc]
        bullet = f"{el['value']}. "
        return f"{bullet}{textwrap.indent(text.strip(), ' ' * len(bullet)).lstrip()}\n"


def convert(html: str, url: str) -> str:
    soup = BeautifulSoup(html, "lxml")
    for link in soup("a", href=True):
        with contextlib.suppress(ValueError):
            link["href"] = urljoin(url, str(link["href"]))
    for numbered in soup("ol"):
        start = str(numbered.get("start", ""))[:9]
        items = numbered("li", recursive=False)
        for number, item in enumerate(items, int(start) if start.isdecimal() else 1):
            item["value"] = str(number)
    return Converter(heading_style="ATX", table_infer_header=True).convert_soup(soup).strip()
