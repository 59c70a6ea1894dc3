import contextlib
import re

from agents.resources.knowledge import limits
from agents.resources.knowledge.chunking import PAGE_BREAK
from agents.resources.knowledge.formats import Converted, Unreadable

# PDFium's marks for a hyphen that broke a word at the end of a line.
LINE_END_HYPHEN = re.compile("[\x02\ufffe]")


def pdf_text(content: bytes) -> Converted:
    import pypdfium2

    try:
        pdf = pypdfium2.PdfDocument(content)
        if len(pdf) > limits.MAX_PAGES:
            raise Unreadable(
                f"has {len(pdf):,} pages. Split it: the limit is {limits.MAX_PAGES:,}."
            )
        pages, length = [], 0
        for page in pdf:
            with contextlib.closing(page):
                text = page.get_textpage().get_text_range()
            pages.append(LINE_END_HYPHEN.sub("", text).replace(PAGE_BREAK, "\n"))
            if (length := length + len(text)) > limits.MAX_CHARACTERS:
                raise Unreadable(limits.TOO_LONG)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise Unreadable("is an encrypted PDF. Upload a copy without a password.") from None
        raise Unreadable("is damaged, or isn't a PDF. Export it again.") from None
    if not any(page.strip() for page in pages):
        raise Unreadable("has no text: it looks like a scanned PDF. Run it through OCR first.")
    return Converted(PAGE_BREAK.join(pages))
