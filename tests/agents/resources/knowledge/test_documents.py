import unicodedata

import pytest

from agents.resources.knowledge import actions, limits
from agents.resources.knowledge.models import Term
from tests.pdfs import SCAN, pdf

NOTE = "# Devoluções\n\nO reembolso é feito em 14 dias – sem custo.\n"
PAGE = """<html><head><meta charset="iso-8859-1"><script>tracking()</script></head>
<body><h1>Garantia</h1><h2>Peças</h2><p>Cobre o motor por dois anos.</p></body></html>"""


def test_files_of_every_format_are_read_and_found_with_their_source(base):
    added = base.upload(
        ("returns.md", NOTE.encode()),
        ("hours.TXT", b"The shop opens at nine."),
        ("warranty.html", PAGE.encode("latin-1")),
        ("manual.pdf", pdf("Unpack the kettle.", SCAN, "Remove lime with vine-\ngar à mão.")),
    )
    assert [each["format"] for each in added] == ["markdown", "text", "html", "pdf"]
    assert (added[3]["pageCount"], added[3]["pagesWithoutText"]) == (3, 1)
    [in_pdf], [in_html] = base.search("vinegar"), base.search("motor")
    assert (in_pdf["page"], in_pdf["text"]) == (3, "Remove lime with vinegar à mão.")
    assert in_html["heading"] == "Garantia › Peças"
    assert base.search("tracking") == []
    assert base.api.get(base.path)["documentCount"] == 4


@pytest.mark.parametrize(
    "content",
    [
        NOTE.encode("utf-8-sig"),
        NOTE.replace("\n", "\r\n").encode(),
        NOTE.replace("\n", "\r").encode(),
        unicodedata.normalize("NFD", NOTE).encode(),
    ],
)
def test_text_reads_the_same_however_it_was_saved(base, content):
    [document] = base.upload(("note.md", content))
    assert base.text_of(document) == NOTE


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", lambda: pdf(SCAN, SCAN), "scanned PDF"),
        ("locked.pdf", lambda: pdf("Secret", encrypted=True), "encrypted PDF"),
        ("cut.pdf", lambda: pdf("Text")[:40], "damaged"),
        ("long.pdf", lambda: pdf(*["x"] * 1001), "1,001 pages"),
        ("big.html", lambda: b"x" * (limits.MAX_HTML_BYTES + 1), "over 5 MB"),
        ("long.txt", lambda: b"x" * (limits.MAX_CHARACTERS + 1), "2,000,000 characters"),
        ("choppy.md", lambda: b"# a\nb\n" * 10_001, "10,000 passages"),
        ("image.txt", lambda: b"\x89PNG\r\n\x1a\n\0\0\0\r", "isn't UTF-8 text"),
        ("legacy.txt", lambda: "Przesyłka".encode("cp1250"), "Save it as UTF-8"),
        ("report.doc", lambda: b"PK", "Save it as .docx"),
        ("report.docx", lambda: b"PK", "damaged"),
        ("empty.md", lambda: b"", "has no text"),
        ("good.md", lambda: b"Again", "Two files"),
    ],
)
def test_a_file_that_cant_be_read_is_named_and_the_upload_changes_nothing(
    base, name, content, cause
):
    kept = base.add("good.md", "Before")
    error = base.upload(("good.md", b"After"), (name, content()), expect=422)
    assert name in error["message"]
    assert cause in error["message"]
    assert [each | {"replaced": False} for each in base.documents()] == [kept]
    assert base.text_of(kept) == "Before"


def test_a_conversion_is_stopped_at_the_deadline(base, monkeypatch):
    monkeypatch.setattr(limits, "CONVERSION_SECONDS", 0.001)
    assert "wasn't read within" in base.upload(("a.pdf", pdf("Text")), expect=422)["message"]


def test_too_many_files_or_passages_are_refused(base, monkeypatch):
    files = [(f"{number}.md", b"x") for number in range(21)]
    assert "between 1 and 20" in base.upload(*files, expect=422)["message"]
    monkeypatch.setattr(actions, "MAX_PASSAGES", 2)
    base.upload(*files[:2])
    assert base.upload(files[2], expect=422)["code"] == "knowledge_base.full"
    base.upload(("0.md", b"A replacement needs no more room."))


def test_a_document_is_replaced_by_name_and_deleted_without_a_trace(api, base):
    first = base.add("Prices", "A kettle costs ten.")
    assert base.add("Prices", "A kettle costs ten.") == first
    second = base.add("Prices", "A toaster costs twelve.")
    assert second["id"] == first["id"]
    assert (base.sources("kettle"), base.sources("toaster")) == ([], ["Prices"])

    api.delete(f"{base.path}/documents/{first['id']}")

    assert base.documents() == base.search("toaster") == list(Term.objects.all()) == []
    assert api.refused("GET", f"{base.path}/documents/{first['id']}")["status"] == 404
    assert [entry["action"] for entry in api.get("/audit", target=base.id)["data"]] == [
        f"knowledge_base.{verb}"
        for verb in ("document_deleted", "documents_updated", "documents_updated", "created")
    ]


def test_documents_belong_to_one_live_knowledge_base(api, base, new_base):
    document, other = base.add("Preços", "Ten."), new_base("Other")
    assert document.pop("replaced") is False
    assert base.documents(name="PRECO") == [document]
    assert other.search("ten") == []
    assert api.refused("DELETE", f"{other.path}/documents/{document['id']}")["status"] == 404
    api.delete(base.path)
    assert base.upload(("a.md", b"x"), expect=409)["code"] == "knowledge_base.archived"


@pytest.mark.parametrize(
    ("body", "status"), [("{", 400), ([], 422), ({"name": "a", "text": " "}, 422)]
)
def test_a_bad_body_is_refused(api, base, body, status):
    assert api.refused("POST", f"{base.path}/documents", body)["status"] == status


def test_text_that_is_named_as_a_web_page_is_read_as_one(base):
    page = '<meta charset="iso-8859-1"><script>track()</script><h1>Preços</h1><p>Ten.</p>'
    assert base.text_of(base.add("prices.html", page)).split() == ["#", "Preços", "Ten."]
