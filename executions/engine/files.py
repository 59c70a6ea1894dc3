"""Putting files in the place of their ids, just before a model is called."""

from typing import cast

from django.db.models import BinaryField, Value
from django.db.models.functions import Coalesce, Length

from agents.llm.messages import Image, InputPart, Message, files_of, text_part
from console.db.threads import in_thread
from executions.engine.journal import Journal
from executions.engine.model_calls import ModelCall
from executions.lifecycle.warnings import add_warning
from executions.models import File

# Anthropic takes 100 images in a request, and 32 MB of Base64.
MAX_IMAGES = 100
MAX_IMAGE_BYTES = 20_000_000
NO_VISION = "The model can't read images, so it was told of them in words."
NO_ROOM = "The oldest images didn't fit in one request, so the model was told of them in words."
GONE = text_part("[A file that has been deleted]")


async def with_files(journal: Journal, call: ModelCall) -> list[Message]:
    if not files_of(call.messages):
        return call.messages
    filled, lacks_images = await in_thread(fill, call.messages, call.endpoint.vision)
    if lacks_images:
        why = NO_ROOM if call.endpoint.vision else NO_VISION
        await journal.write(
            lambda: add_warning(journal.execution, code="file.images_left_out", message=why)
        )
    return filled


def fill(
    messages: list[Message], vision: bool, *, with_bytes: bool = True
) -> tuple[list[Message], bool]:
    """The messages with their files, and whether an image had to be left out."""
    parts, lacks_images = _load(files_of(messages), vision, with_bytes)
    in_order = iter(parts)
    filled = [
        {**each, "parts": [next(in_order) if p["type"] == "file" else p for p in each["parts"]]}
        for each in messages
    ]
    return cast(list[Message], filled), lacks_images


def _load(ids: list[str], vision: bool, with_bytes: bool) -> tuple[list[InputPart], bool]:
    """A part for each id, and whether an image had to be left out. The newest get the room."""
    image = Coalesce("smaller", "data", output_field=BinaryField())
    light = File.objects.defer("data", "smaller")
    files = light.annotate(length=Length(image)).in_bulk(ids)  # type: ignore[no-redef]
    images = [at for at, id in enumerate(ids) if id in files and not files[id].text]
    shown: set[int] = set()
    room = MAX_IMAGE_BYTES if vision else 0
    for at in reversed(images[-MAX_IMAGES:]):
        if (room := room - files[ids[at]].length) >= 0:
            shown.add(at)
    wanted = File.objects.filter(id__in={ids[at] for at in shown})
    data = dict(wanted.values_list("id", image if with_bytes else Value(b"")))

    def part(at: int, id: str) -> InputPart:
        if not (file := files.get(id)):
            return GONE
        if file.text:
            return text_part(f'<file name="{file.name}">\n{file.text.rstrip()}\n</file>')
        if at in shown and id in data:
            return Image(type="image", id=id, mediaType=file.media_type, data=bytes(data[id]))
        why = "there is no room for it" if vision else "you can't read images"
        return text_part(f"[The image “{file.name}” isn't shown, since {why}.]")

    return [part(at, id) for at, id in enumerate(ids)], len(shown) < len(images)
