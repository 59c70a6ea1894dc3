"""Lines end at LF, CRLF or CR. `str.splitlines` would also break at form feeds and U+2028."""


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_lines(text: str) -> list[str]:
    """The lines without their endings. A final line break starts no further line."""
    lines = with_lf(text).split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def line_endings(text: str) -> set[str]:
    """The kinds of line break that the text uses."""
    unpaired = text.replace("\r\n", "")
    endings = {ending for ending in "\n\r" if ending in unpaired}
    return endings | {"\r\n"} if len(unpaired) < len(text) else endings
