import pytest
from playwright.sync_api import expect

from tests.plugins.browser import assert_accessible
from tests.plugins.form_page import FormPage
from tests.plugins.skills import FILES, SKILL, attached, files_of, upload, zipped


@pytest.fixture
def editor(signed_in):
    return signed_in("editor")


@pytest.fixture
def skill(api, project):
    skill = upload(api, zipped(FILES))
    return skill | {
        "api": f"/skills/{skill['id']}",
        "page": f"/p/{project.id}/skills/{skill['id']}",
    }


@pytest.fixture
def store(api, project):
    id = api.post("/memory-stores", {"name": "Notes"}, 201)["id"]
    file = f"/memory-stores/{id}/files/a.md"
    api.put(file, {"text": "\n<b>one</b>\r\ntwo"}, 201)
    return {"file": file, "page": f"/p/{project.id}/memory-stores/{id}"}


def test_a_new_skill_is_typed_or_uploaded_and_a_refusal_keeps_the_typing(api, project, editor):
    new = f"/p/{project.id}/skills/new"
    refused = editor.post(new, {"text": "---\ndescription: Typed\n---"})
    assert refused.status_code == 422
    assert "name" in refused.context["form"].errors.as_text()
    assert "description: Typed" in refused.text
    assert "not both" in editor.post(new, {"text": SKILL, "file": attached(SKILL)}).text
    assert editor.post(new, {"text": SKILL}).status_code == 302
    shown = editor.post(new, {"file": attached(zipped(FILES | {"a.png": b"\0"}))}, follow=True)
    assert "Left out a.png" in shown.text


def test_a_skills_files_are_added_removed_compared_and_restored(api, editor, skill):
    page = skill["page"]
    new = {"path": "examples/late.md", "text": "<b>x</b>", "revision": 1}
    assert "has this file already" in editor.post(f"{page}/files/new", new).text
    assert "&lt;b&gt;x" in editor.post(f"{page}/files/new", new | {"path": "a#b"}, follow=True).text
    editor.post(f"{page}/files/delete?path=examples/late.md", {"revision": 2})
    assert api.get(skill["api"])["paths"] == ["SKILL.md", "a#b"]
    assert "2 files differ" in editor.get(f"{page}/revisions/3/changes?against=1").text
    assert "editor@example.com" in editor.get(f"{page}/history").text
    assert "meanwhile" in editor.post(f"{page}/revisions/1/restore", {"revision": 2}).text
    editor.post(f"{page}/revisions/1/restore", {"revision": 3})
    assert files_of(api, skill, 4) == FILES


def test_saving_untouched_text_changes_nothing(api, editor, skill, store):
    editor.post(f"{skill['page']}/edit", {"text": SKILL.replace("\n", "\r\n"), "revision": 1})
    assert api.get(skill["api"])["revision"] == 1
    before = api.get(store["file"])
    sent = {"text": "\r\n<b>one</b>\r\ntwo", "revision": before["revision"]}
    assert editor.post(f"{store['page']}/file/edit?path=a.md", sent).status_code == 302
    assert api.get(store["file"]) == before


def test_a_memory_file_that_changed_or_went_is_only_replaced_on_purpose(api, editor, store):
    edit, mine = f"{store['page']}/file/edit?path=a.md", {"text": "My typing", "revision": 1}
    api.put(store["file"], {"text": "Their text", "revision": 1})
    refused = editor.post(edit, mine)
    assert refused.status_code == 409
    assert "My typing</textarea>" in refused.text
    assert 'name="over" value="2"' in refused.text
    removal = {"path": "a.md", "revision": 1}
    assert editor.post(f"{store['page']}/file/delete", removal).status_code == 409
    editor.post(f"{store['page']}/file/delete", removal | {"revision": 2})
    assert "was deleted" in editor.post(edit, mine | {"over": 2}).text
    editor.post(edit, mine | {"over": ""})
    saved = api.get(store["file"])
    assert (saved["text"], saved["authorName"]) == ("My typing", "editor@example.com")


def test_the_editor_tells_namesakes_apart_and_their_tools_have_rows(api, project, editor, skill):
    twin = upload(api, SKILL)["id"]
    store = api.post("/memory-stores", {"name": "Notes"}, 201)["id"]
    mount = {"memoryStoreId": store, "memoryStoreName": "Notes", "mode": "read-write"}
    agent = api.create_agent(skills=[twin], defaults={"resources": [mount]})
    overview = f"/p/{project.id}/agents/{agent['id']}"
    pages = [editor.get(address).text for address in (overview, f"{overview}/edit")]
    assert all(tool in page for page in pages for tool in ("skill_read", "memory_delete"))
    assert f"refund-policy (…{twin[-6:]})" in pages[1]


def test_a_skill_is_uploaded_and_edited_beside_a_colleague(
    api, project, editor, store, page, live_server
):
    cookies = [
        {"name": n, "value": c.value, "url": live_server.url} for n, c in editor.cookies.items()
    ]
    page.context.add_cookies(cookies)
    page.goto(f"/p/{project.id}/skills/new")
    archive = {"name": "skill.zip", "mimeType": "application/zip", "buffer": zipped(FILES)}
    page.get_by_label("Upload").set_input_files(archive)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("link", name="examples/late.md")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Text").fill(SKILL + "Mine")
    skill = f"/skills/{api.get('/skills')['data'][0]['id']}"
    api.patch(skill, {"text": SKILL + "Theirs"})
    page.get_by_role("button", name="Save").click()
    expect(page.locator("del")).to_have_text("Theirs")
    expect(page.get_by_label("Text")).to_have_value(SKILL + "Mine")
    assert_accessible(page)
    page.get_by_role("button", name="Save mine over it").click()
    expect(page.get_by_text("Saved as revision 3.")).to_be_visible()
    assert api.get(skill)["text"] == SKILL + "Mine"

    history = page.url.partition("?")[0]
    for address in [
        f"{history}/history",
        f"{history}/revisions/1/changes",
        store["page"],
        f"{store['page']}/file?path=a.md",
    ]:
        page.goto(address)
        assert_accessible(page)


def test_a_stale_upload_of_a_skill_can_go_on(editor, skill):
    mine = FormPage(editor, f"{skill['page']}/upload")
    FormPage(editor, mine.url).saved(file=attached(f"{SKILL}Theirs."))
    assert "someone changed" in mine.send(file=attached(f"{SKILL}Mine.")).text
    mine.saved(file=attached(f"{SKILL}Mine."))
