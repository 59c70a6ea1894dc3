"""Making a pack."""

import hashlib
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.db import transaction
from django.db.models import Max, Min
from django.http import FileResponse
from django.utils import timezone
from pydantic_core import to_json

from console.access.actor import Actor
from console.audit.log import first_break, record
from console.audit.models import Chain
from executions.evidence.keys import signing_key
from executions.evidence.manifest import ABOUT, MANIFEST, SIGNATURE, fingerprint, write_manifest
from executions.evidence.period import EvidenceRequest, Period
from executions.evidence.records import KINDS, Record, Records
from executions.evidence.report import Section, render_report

REGULAR_FILE = 0o100644


def make_pack(*, actor: Actor, write: EvidenceRequest) -> FileResponse:
    """It passes through a file without a name, so its size costs no memory."""
    period, file = Period.asked(actor.project, write), TemporaryFile()  # noqa: SIM115
    with ZipFile(file, "w") as archive:
        manifest = _fill(archive, actor, period)
    with transaction.atomic():
        record(
            actor,
            "evidence.exported",
            actor.project,
            since=period.since.isoformat(timespec="seconds"),
            until=period.until.isoformat(timespec="seconds"),
            agents=period.agent_ids,
            manifest=hashlib.sha256(manifest).hexdigest(),
        )
    file.seek(0)
    name = f"evidence-{period.since.date()}-to-{period.last_moment.date()}.zip"
    return FileResponse(file, as_attachment=True, filename=name, content_type="application/zip")


def _fill(archive: ZipFile, actor: Actor, period: Period) -> bytes:
    """Returns the manifest."""
    key, digests = signing_key(actor.project), {}
    sections = {kind: Section(f"{kind}.jsonl") for kind in KINDS}
    for kind, section in sections.items():
        digests[section.file] = _add(archive, section.file, _lines(KINDS[kind](period), section))
    about = {
        "projectId": actor.project.id,
        "projectName": actor.project.name,
        "since": period.since,
        "until": period.until,
        "agentIds": period.agent_ids,
        "madeAt": timezone.now(),
        "madeBy": actor.name,
        "keyFingerprint": fingerprint(key.public_key()),
        "auditChain": _chain_checked(period),
        "records": {section.file: section.count for section in sections.values()},
    }
    digests[ABOUT] = _add(archive, ABOUT, [to_json(about, indent=2), b"\n"])
    digests["report.html"] = _add(archive, "report.html", [render_report(period, about, sections)])
    manifest = write_manifest(digests)
    _add(archive, MANIFEST, [manifest])
    _add(archive, SIGNATURE, [key.sign(manifest)])
    return manifest


def _lines(records: Records, section: Section) -> Iterator[bytes]:
    for each in records:
        section.add(each)
        yield to_json(each) + b"\n"


def _add(archive: ZipFile, name: str, pieces: Iterable[bytes]) -> str:
    """Returns the file's digest."""
    entry, digest = ZipInfo(name, timezone.now().timetuple()[:6]), hashlib.sha256()
    entry.compress_type, entry.external_attr = ZIP_DEFLATED, REGULAR_FILE << 16
    with archive.open(entry, "w", force_zip64=name.endswith(".jsonl")) as file:
        for piece in pieces:
            digest.update(piece)
            file.write(piece)
    return digest.hexdigest()


def _chain_checked(period: Period) -> Record:
    """From the last entry before the period to the first after it, so that a gap shows too."""
    chain = Chain.objects.get(id=period.project.id)
    entries = chain.entries.all()
    before = entries.filter(at__lt=period.since).aggregate(n=Max("number"))["n"] or 1
    after = entries.filter(at__gte=period.until).aggregate(n=Min("number"))["n"] or chain.length
    fault = first_break(chain, after=before - 1, until=after)
    return {
        "length": chain.length,
        "head": chain.head,
        "fault": fault and f"entry {fault.number} {fault.reason}.",
    }
