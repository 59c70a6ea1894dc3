"""Text that Slack and Mattermost show as it is, whatever the names in it."""

import html
import re

# Slack has no way to escape these, so each gives way to a character that looks like it.
LOOKALIKES = str.maketrans("*~`[]\\", "\u2217\u223c\u02cb\uff3b\uff3d\u29f5")
EMPHASIS = re.compile(r"(?<![^\W_])_|_(?![^\W_])")  # Between two letters it means nothing.
# What would begin a mention, a tag, an emoji or a link, unless an invisible space follows it.
OPENERS = re.compile(r"[@#]|:(?=\S)|\.(?=[^\W\d])")


def as_plain_text(text: str) -> str:
    text = EMPHASIS.sub("\uff3f", " ".join(text.split()).translate(LOOKALIKES))
    return html.escape(OPENERS.sub("\\g<0>\u200b", text), quote=False)
