from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from agents.resources.knowledge import tasks
from agents.resources.knowledge.reading import read_files
from tests.pdfs import SCAN, pdf
from tests.plugins.browser import assert_accessible
from tests.plugins.work import eventually, running_worker


def test_files_are_uploaded_each_with_its_state_and_then_searched(
    base, project, signed_in, page, live_server, queue
):
    cookies = signed_in("editor").cookies.items()
    page.context.add_cookies(
        [{"name": name, "value": cookie.value, "url": live_server.url} for name, cookie in cookies]
    )
    base.add("hours.md", "Open at nine.")
    page.goto(f"/p/{project.id}{base.path}")
    files = {
        "scan.pdf": (pdf(SCAN), "scanned PDF"),
        "hours.md": (b"Open at ten.", "Name in use"),
        "<b>.md": ("As devoluções são <i>grátis</i>.".encode(), ""),
    }

    page.get_by_label("Drop files here").set_input_files(
        [{"name": name, "mimeType": "", "buffer": content} for name, (content, _) in files.items()]
    )

    rows = page.get_by_role("list", name="Uploads").get_by_role("listitem")
    expect(rows).to_contain_text(["Waiting"] * 3)
    with running_worker():
        expect(rows).to_have_count(2, timeout=30_000)
        expect(rows).to_contain_text([state for _, state in files.values() if state])
        assert_accessible(page)
        page.get_by_role("button", name="Replace it").click()
        page.get_by_role("button", name="Dismiss scan.pdf").click()
        expect(rows).to_have_count(0)
    expect(page.locator("#documents").get_by_role("link")).to_have_text(["<b>.md", "hours.md"])
    assert base.search("open")[0]["text"] == "Open at ten."
    assert base.api.get("/audit")["data"][0]["actor"]["name"].startswith("editor")
    page.get_by_label("Question").fill("Como faco uma devolucao?")
    expect(page.locator("mark")).to_have_text("devoluções")
    assert_accessible(page)
    page.locator("#hits").get_by_role("link").click()
    expect(page.locator(":target")).to_contain_text("<i>grátis</i>")
    assert_accessible(page)


def test_a_file_that_meets_a_bug_doesnt_hold_up_the_next(
    base, project, signed_in, worker, monkeypatch
):
    def read(files):
        return 1 / 0 if files[0].name == "a.md" else read_files(files)

    monkeypatch.setattr(tasks, "read_files", read)
    editor, home = signed_in("editor"), f"/p/{project.id}{base.path}"
    files = [SimpleUploadedFile(name, b"Open at nine.") for name in ("a.md", "b.md")]
    editor.post(f"{home}/upload", {"files": files})

    assert [document["name"] for document in eventually(base.documents)] == ["b.md"]
    assert "“a.md” couldn&#x27;t be read." in editor.get(home).text


def test_text_is_typed_and_a_document_deleted(base, project, signed_in):
    editor, home = signed_in("editor"), f"/p/{project.id}{base.path}"
    refused = editor.post(f"{home}/documents/new", {"name": "x" * 300, "text": "My typing"})
    assert (refused.status_code, "My typing" in refused.text) == (422, True)
    editor.post(f"{home}/documents/new", {"name": "Hours", "text": "Open\r\nat nine"})
    [document] = base.documents()
    assert base.text_of(document) == "Open\nat nine"

    delete = f"{home}/documents/{document['id']}/delete"
    assert signed_in("auditor").post(delete).status_code == 403
    assert editor.post(delete).url == home
    assert base.documents() == []
