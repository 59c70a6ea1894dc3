import hashlib
import os
import random
import shutil
import subprocess
import sys
from html import unescape

import pytest
from django.core.management import call_command

from tests.executions.evidence.packs import Pack, verified, zipped
from tests.manual.pages import page_named
from tests.plugins.access import Api

ADDED = ["extra.txt", ".hidden", " ", "-r", "a/report.html", "a/manifest.txt", "it's", "x\ny"]


@pytest.fixture
def pack(api):
    api.put(f"/agents/{api.create_agent()['id']}/labels/production", {"version": 1}, 201)
    return Pack.of(api)


@pytest.fixture
def key(api, tmp_path):
    path = tmp_path / "evidence-key.pem"
    path.write_text(api.get("/evidence-key")["publicKey"])
    return path


@pytest.fixture
def check(key, tmp_path):
    def check(data):
        (tmp_path / "evidence-1.zip").write_bytes(data)
        return verified(tmp_path / "evidence-1.zip", key)

    return check


def tamperings(pack, chance):
    """The name of a file, and the pack's files once that one is changed, added or left out."""
    for name, data in pack.files.items():
        at = chance.randrange(len(data) or 1)
        flipped = bytes([(data[at] if data else 0) ^ 1 << chance.randrange(8)])
        yield name, pack.files | {name: data[:at] + flipped + data[at + 1 :]}
        yield name, pack.files | {name: chance.choice([data + b"\n", data[:at] or b" "])}
        yield name, {other: pack.files[other] for other in pack.files if other != name}
    for name in ADDED:
        yield name.partition("\n")[0], pack.files | {name: chance.randbytes(chance.choice([0, 9]))}


def test_changing_adding_or_removing_any_file_fails_and_names_it(pack, check):
    assert check(pack.data)[0] == check(zipped(pack.files.items()))[0] == 0
    for seed in range(5):
        for name, files in tamperings(pack, chance := random.Random(seed)):
            status, said = check(zipped(chance.sample(list(files.items()), len(files))))
            [_, fault] = said.splitlines()
            assert (status, name in fault) == (1, True), (seed, name, said)


def test_no_damage_to_the_zip_crashes_or_passes_with_other_files(pack, check):
    chance = random.Random(1)
    for _ in range(300):
        data = bytearray(pack.data)
        data[chance.choice([chance.randrange(len(data)), -chance.randrange(1, 900)])] ^= 0xFF
        status, _ = check(data)
        assert status == 1 or Pack(data).files == pack.files


def test_the_manuals_commands_find_the_same(pack, key, tmp_path):
    commands = page_named("evidence.md").script("sh")
    assert commands.strip() in unescape(pack.report)

    def run(data, more=""):
        shutil.rmtree(tmp_path / "pack", ignore_errors=True)
        (tmp_path / "evidence-1.zip").write_bytes(data)
        # What a person may answer if unzip asks whether to replace a file.
        options = {"cwd": tmp_path, "capture_output": True, "input": "n\n", "text": True}
        done = subprocess.run(["sh", "-c", commands + more], **options)
        return done.returncode == 0, "The pack is intact." in done.stdout

    assert run(pack.data, "\nsha256sum -c manifest.txt") == (True, True)
    for name, files in tamperings(pack, random.Random(0)):
        assert run(zipped(files.items())) == (False, False), name
    assert run(zipped([*pack.files.items(), ("report.html", b"Other")])) == (False, False)


def test_a_forged_manifest_and_a_repeated_name_fail(pack, check):
    old, new = (hashlib.sha256(each).hexdigest() for each in (pack.files["report.html"], b"New"))
    manifest = pack.files["manifest.txt"].replace(old.encode(), new.encode())
    forged = pack.files | {"report.html": b"New", "manifest.txt": manifest}
    assert "manifest.txt or manifest.sig was changed" in check(zipped(forged.items()))[1]
    assert check(zipped([("report.html", b"New"), *pack.files.items()])) == (
        1,
        "The pack is not verified.\nreport.html is in the zip more than once.\n",
    )


def test_a_pack_that_a_person_unpacked_or_zipped_again_passes(pack, check, key, tmp_path):
    folder = tmp_path / "Evidence (1)"
    folder.mkdir()
    for name, data in pack.files.items():
        (folder / name).write_bytes(data)
    again = shutil.make_archive(tmp_path / "again", "zip", tmp_path, folder.name)
    on_windows = [(f"pack\\{name}", data) for name, data in pack.files.items()]
    assert verified(folder, key) == verified(again, key) == check(zipped(on_windows))
    assert check(pack.data) == verified(folder, key)

    status, said = check(zipped([*on_windows, ("pack/.DS_Store", b"."), ("report.html", b".")]))
    assert status == 1
    assert ".DS_Store was added. A file manager" in said
    assert "../report.html was added." in said


def test_a_wrong_file_or_key_is_told_as_such(pack, check, key, other_project, api):
    for data, words in [
        (pack.files["report.html"], "is not a zip"),
        (pack.data[:-50], "cut off"),
        (zipped([("report.html", b"Other")]) + pack.data, "other data in front"),
        (zipped([("notes.txt", b"")]), "this is no pack"),
        (Pack.of(Api(other_project)).data, "This key didn't sign the pack"),
    ]:
        status, said = check(data)
        assert (status, words in said) == (1, True), said

    pem = key.read_text()
    as_saved = [pem.replace("\n", "\r\n").encode(each) for each in ("utf-8-sig", "utf-16")]
    for data in [*as_saved, api.request("GET", "/evidence-key").content]:
        key.write_bytes(data)
        assert check(pack.data)[0] == 0
    for data in [pack.data, pem.replace("MCow", "AAAA").encode()]:
        key.write_bytes(data)
        assert "holds no Ed25519 public key" in check(pack.data)[1]


def test_the_key_outlasts_a_reseal(api, key, check, settings):
    settings.SEALING_KEYS = ["n" * 43, *settings.SEALING_KEYS]
    call_command("reseal")
    settings.SEALING_KEYS = settings.SEALING_KEYS[:1]
    assert check(Pack.of(api).data)[0] == 0


def test_the_command_needs_no_database_and_leaves_nothing(pack, key, project, tmp_path, settings):
    (tmp_path / "a.zip").write_bytes(pack.data)
    manage, home = settings.ASSETS_DIR / "manage.py", tmp_path / "home"
    done = subprocess.run(
        [sys.executable, manage, "verify-evidence", "a.zip", "--key", key],
        cwd=tmp_path,
        env={"GREENROOM_HOME": home, "PATH": os.environ["PATH"]},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert f"The pack is intact.\nProject: {project.id}" in done.stdout
    assert not home.exists()
