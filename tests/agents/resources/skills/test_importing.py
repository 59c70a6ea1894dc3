import random
import zipfile

import pytest

from agents.resources.paths import clean_path
from tests.peers.model import call, say
from tests.plugins.skills import EXAMPLE, FILES, SKILL, attached, files_of, upload, zipped
from tests.plugins.work import Chat

WINDOWS = {
    "refund-policy\\" + path.replace("/", "\\"): "\ufeff" + text.replace("\n", "\r\n")
    for path, text in FILES.items()
}
MAC = {f"refund-policy/{path}": text for path, text in FILES.items()} | {
    "refund-policy/": "",
    "refund-policy/.DS_Store": b"\0\1",
    "__MACOSX/refund-policy/._SKILL.md": b"\0\5",
}
PNG = b"\x89PNG\r\n\x1a\n\0\0"


def with_header(*lines):
    return "\n".join(["---", *lines, "---", "Body"])


@pytest.mark.parametrize(
    "archive",
    [
        zipped(FILES),
        zipped(FILES, "./"),
        zipped(FILES, "repo/skills/a/"),
        zipped(WINDOWS),
        zipped(MAC),
    ],
    ids=["flat", "dotted", "nested", "windows", "mac"],
)
def test_a_zip_gives_the_same_skill_however_it_was_made(api, archive):
    skill = upload(api, archive)
    assert (skill["name"], skill["warnings"]) == ("refund-policy", [])
    assert files_of(api, skill) == FILES


def test_a_file_alone_gives_the_same_skill_uploaded_or_as_text(api):
    saved = "\ufeff" + SKILL.replace("\n", "\r\n")
    assert upload(api, saved)["text"] == api.post("/skills", {"text": saved}, 201)["text"] == SKILL


def test_a_header_copied_from_a_web_page_reads_like_a_typed_one(api):
    typed, copied = (upload(api, text) for text in (SKILL, SKILL.replace(" ", "\xa0")))
    assert (copied["name"], copied["description"]) == (typed["name"], typed["description"])


def test_what_is_left_out_is_named(api):
    extra = {"a/logo.png": PNG, "a/font.ttf": PNG * 200_000, "a/old.txt": b"caf\xe9", "README": "x"}
    extra["a/big.md"] = "é" * 2**20
    skill = upload(api, zipped({f"a/{path}": text for path, text in FILES.items()} | extra))
    assert skill["paths"] == list(FILES)
    named = [warning.split()[2] for warning in skill["warnings"]]
    assert named == ["logo.png,", "font.ttf,", "old.txt,", "README,", "big.md,"]


def test_a_description_a_little_too_long_is_kept_whole_with_a_warning(api):
    skill = upload(api, with_header("name: long", f"description: {'a' * 1068}"))
    assert skill["description"] == "a" * 1068
    assert "1,068 characters" in skill["warnings"][0]


@pytest.mark.parametrize(
    "written", ["Use when: it's late", "Use when:\n  it's late", "Use\n  when: it's late"]
)
def test_a_description_may_hold_a_colon_without_quotes(api, written):
    text = with_header("name: a", f"description: {written}", "metadata:", "  by: us")
    skill = upload(api, text)
    assert (skill["description"], skill["text"]) == ("Use when: it's late", text)


@pytest.mark.parametrize("name", ["contact-center/android", "Contact Center_Android"])
def test_a_name_that_the_format_forbids_becomes_a_usable_one(api, name):
    skill = upload(api, with_header(f"name: {name}", "description: b"))
    assert skill["name"] == "contact-center-android"
    assert "It is called contact-center-android here" in skill["warnings"][0]


def test_a_skill_that_disables_model_invocation_isnt_offered(api, model, worker):
    only_by_hand = with_header("name: deploy", "description: b", "disable-model-invocation: true")
    skills = [upload(api, text) for text in (only_by_hand, SKILL)]
    agent = {"name": "A", "model": "test/small", "skills": [skill["id"] for skill in skills]}
    model.script(call("skill_read", name="deploy"), say("Done."))

    Chat(api, api.post("/agents", agent, 201)).turn()

    system = model.requests[0].system
    assert ("refund-policy" in system, "deploy" in system) == (True, False)
    assert "don't fit" in model.requests[1].last
    assert "No model is offered" in skills[0]["warnings"][0]


def test_a_description_that_a_comment_cuts_short_is_warned_of(api):
    skill = upload(api, with_header("name: 2024", "description: Post in #general"))
    assert (skill["name"], skill["description"]) == ("2024", "Post in")
    assert "ends at its #" in skill["warnings"][0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# Just Markdown", "line 1: Start with a line of ---"),
        ("---\nname: a\n", "line 1: Close"),
        ("\n" + with_header("name: a", 'description: "open', "x: y"), "line 4: This isn't valid"),
        (with_header("name: a", "description: b\x07"), "line 3: Remove the control"),
        (with_header("description: b", "name: /"), "line 3: The name needs"),
        (with_header("name: a"), "Add a line “description: …”"),
        (with_header("name: a", "description:"), "line 3: The description can't be empty"),
        (with_header("name: a", "description: [b]"), "line 3: The description must be text"),
        (with_header("name: a", "description: b", "name: c"), "line 4: This field was given"),
        (with_header("name: a", f"description: {'b' * 5000}"), "5,000 characters"),
        (with_header("x: " + "[" * 1000), "nested too deeply"),
        (with_header(), "Give name: and description:"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_header_is_refused_with_its_line(api, text, cause):
    refusal = api.refused("POST", "/skills", {"text": text})
    assert (refusal["status"], refusal["paths"]) == (422, ["text"])
    assert cause in refusal["message"]


def encrypted():
    data = bytearray(zipped(FILES))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


BAD_UPLOADS = {
    "can't leave its folder": lambda: zipped(FILES | {"..\\outside.md": "x"}),
    "start in its folder": lambda: zipped(FILES | {"/outside.md": "x"}),
    "twice": lambda: zipped(FILES | {"examples\\late.md": "x"}),
    "holds no SKILL.md": lambda: zipped({"README.md": "x"}),
    "several skills": lambda: zipped({"a/SKILL.md": SKILL, "b/SKILL.md": SKILL}),
    "damaged": lambda: zipped(FILES)[:-30],
    "encrypted": encrypted,
    "unusual compression": lambda: zipped(FILES, compression=zipfile.ZIP_BZIP2),
    "over 5,000 entries": lambda: zipped({str(number): "" for number in range(5001)}),
    "at most 500 files": lambda: zipped(FILES | {str(number): "" for number in range(500)}),
    "unpacks to over 50 MB": lambda: zipped(FILES | {"big": bytes(51 * 2**20)}),
    "SKILL.md is over 1 MB": lambda: zipped({"SKILL.md": SKILL + "é" * 2**20}),
    "10 MB of text": lambda: zipped(FILES | {str(number): "x" * 2**20 for number in range(10)}),
    "Save SKILL.md as UTF-8": lambda: SKILL.encode("utf-16"),
    "line 1": lambda: zipped({"SKILL.md": "No header", "new.md": "x"}),
}


@pytest.mark.parametrize("cause", BAD_UPLOADS)
def test_a_bad_upload_is_refused_with_its_cause_and_changes_nothing(api, cause):
    skill = upload(api, zipped(FILES))
    for path in ["/skills", f"/skills/{skill['id']}/revisions"]:
        assert cause in upload(api, BAD_UPLOADS[cause](), path, 422)["error"]["message"]
    assert api.get(f"/skills/{skill['id']}") == skill
    assert len(api.get("/skills")["data"]) == 1


def test_a_zip_with_any_bytes_altered_is_imported_or_refused(api):
    chance, archive = random.Random(5), zipped(FILES)
    for _ in range(150):
        altered = bytearray(archive)
        for _ in range(3):
            altered[chance.randrange(4, len(altered))] = chance.choice(
                [0, 255, chance.randrange(256)]
            )
        response = api.client.post(f"{api.prefix}/skills", {"file": attached(bytes(altered))})
        assert response.status_code in (201, 422)


def test_a_path_that_is_accepted_stays_in_its_folder_and_has_one_spelling():
    chance = random.Random(5)
    for _ in range(3000):
        path = "".join(chance.choices(["/", "\\", ".", "..", " ", "a", "C:", "e\u0301"], k=6))
        try:
            clean = clean_path(path)
        except ValueError:
            continue
        assert not {"", ".", ".."} & set(clean.split("/"))
        assert clean_path(clean) == clean


def test_a_zip_replaces_every_file_and_a_file_alone_only_itself(api):
    path = f"/skills/{upload(api, zipped(FILES))['id']}/revisions"
    second = upload(api, SKILL + "More.", path, 200, note="Longer", revision=1)
    assert files_of(api, second) == {"SKILL.md": SKILL + "More.", "examples/late.md": EXAMPLE}
    assert upload(api, zipped({"SKILL.md": SKILL}), path, 200)["paths"] == ["SKILL.md"]
