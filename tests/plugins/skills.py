"""Skills as people write and zip them."""

import io
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile

SKILL = """\
---
name: refund-policy
description: Decide on a refund. Use when a customer wants money back.
---

Ask for the order's number, then follow examples/late.md.
"""
EXAMPLE = "A parcel that is ten days late is refunded in full. Ação 日本語\n"
FILES = {"SKILL.md": SKILL, "examples/late.md": EXAMPLE}


def zipped(files, folder="", compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for path, content in files.items():
            archive.writestr(folder + path, content)
    return buffer.getvalue()


def attached(data):
    return SimpleUploadedFile("upload", data.encode() if isinstance(data, str) else data)


def upload(api, data, path="/skills", expect=201, **fields):
    response = api.client.post(api.prefix + path, {"file": attached(data)} | fields)
    assert response.status_code == expect, response.text[:2000]
    return response.json()


def files_of(api, skill, number=None):
    """Through the download."""
    address = f"/skills/{skill['id']}/revisions/{number or skill['revision']}/zip"
    with zipfile.ZipFile(io.BytesIO(api.request("GET", address).content)) as archive:
        return {name.partition("/")[2]: archive.read(name).decode() for name in archive.namelist()}
