from playwright.sync_api import expect

from tests.pdfs import SCAN, pdf
from tests.plugins.browser import assert_accessible


def test_files_are_uploaded_each_with_its_state_and_then_searched(
    base, project, signed_in, page, live_server
):
    cookies = signed_in("editor").cookies.items()
    page.context.add_cookies(
        [{"name": name, "value": cookie.value, "url": live_server.url} for name, cookie in cookies]
    )
    page.goto(f"/p/{project.id}{base.path}")
    files = {
        "scan.pdf": (pdf(SCAN), "scanned PDF"),
        "locked.pdf": (pdf("Secret", encrypted=True), "encrypted PDF"),
        "<b>.md": ("As devoluções são <i>grátis</i>.".encode(), "Ready"),
    }

    page.get_by_label("Drop files here").set_input_files(
        [{"name": name, "mimeType": "", "buffer": content} for name, (content, _) in files.items()]
    )

    rows = page.get_by_role("list", name="Uploads").get_by_role("listitem")
    expect(rows).to_contain_text([state for _, state in files.values()], timeout=30_000)
    expect(page.locator("#documents").get_by_role("link")).to_have_text(["<b>.md"])
    page.get_by_label("Question").fill("Como faco uma devolucao?")
    expect(page.locator("mark")).to_have_text("devoluções")
    assert_accessible(page)
    page.locator("#hits").get_by_role("link").click()
    expect(page.locator(":target")).to_contain_text("<i>grátis</i>")
    assert_accessible(page)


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
