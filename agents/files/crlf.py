"""A YAML block can't tell CRLF from LF, so a field beside the prompt says which lines have it."""

import re
from itertools import groupby

PATTERN = r"all|lines \d{1,7}(-\d{1,7})?(, \d{1,7}(-\d{1,7})?)*"


def split(text: str) -> tuple[str, str]:
    """The text with LF for CRLF, and the lines that had it: "all", "lines 1-3, 7" or ""."""
    endings = [line.endswith("\r") for line in text.split("\n")[:-1]]
    if not any(endings):
        return text, ""
    runs, start = [], 1
    for is_crlf, run in groupby(endings):
        end = start + len(list(run)) - 1
        if is_crlf:
            runs.append(f"{start}-{end}" if end > start else str(start))
        start = end + 1
    return text.replace("\r\n", "\n"), "all" if all(endings) else f"lines {', '.join(runs)}"


def join(text: str, lines_with_crlf: str) -> str:
    if lines_with_crlf == "all":
        return text.replace("\n", "\r\n")
    lines, done = text.split("\n"), 0
    runs = re.findall(r"(\d+)-?(\d*)", lines_with_crlf)
    for first, last in sorted((int(first), int(last or first)) for first, last in runs):
        for index in range(max(first - 1, done), min(last, len(lines) - 1)):
            lines[index] += "\r"
        done = max(done, last)
    return "\n".join(lines)
