"""A request's receipt commits with its work, so that a crash leaves both or neither.

The reply is encrypted under the sender's credential and key. Neither is stored, so only a repeat
of the request can open it.
"""

import hashlib
import hmac
import json
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta
from http import HTTPStatus

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.db import connection, transaction
from django.http import FileResponse, HttpRequest, HttpResponse
from django.utils import timezone

from console.db import sql
from console.errors import Conflict, Unprocessable
from console.models import Receipt
from console.sealing.cipher import NONCE_SIZE

LIFETIME = timedelta(hours=24)
REPLAYED = "Idempotent-Replayed"
ID = re.compile(rb"\b[a-z]+_[0-9a-z]{26}\b")


@dataclass(frozen=True, repr=False)
class Ticket:
    """Requests with the same credential and key are one request."""

    credential: str
    key: str

    def derive(self, purpose: str) -> bytes:
        return hmac.digest(self.credential.encode(), f"{purpose} {self.key}".encode(), "sha256")


def answer_once(
    ticket: Ticket,
    fingerprint: str,
    respond: Callable[[], HttpResponse],
    *,
    only_if_written: bool = False,
) -> HttpResponse:
    """The first success is repeated. A refusal isn't kept, and a failure is undone.

    Nor is a download kept. Whoever asks again has lost the first, and gets one that is made anew.
    """
    id, request_hmac = ticket.derive("id").hex(), ticket.derive(f"request {fingerprint}").hex()
    with transaction.atomic():
        take_turns(id)
        if receipt := Receipt.objects.filter(id=id).first():
            return _replay(ticket, receipt, request_hmac)
        response = respond()
        if response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR:
            transaction.set_rollback(True)
        elif (
            response.status_code < HTTPStatus.BAD_REQUEST
            and not isinstance(response, FileResponse)
            and (not only_if_written or _wrote())
        ):
            _keep(ticket, Receipt(id=id, request_hmac=request_hmac), response)
        return response


def take_turns(name: str) -> None:
    """Wait for any other transaction that took this name, in whichever process."""
    sql.run("SELECT pg_advisory_xact_lock(hashtextextended($1, 1))", name)


def fingerprint_of(request: HttpRequest) -> str:
    """A multipart body is taken by its parts, since each sending has another boundary."""
    parts: list[object] = [request.get_full_path()]
    if request.content_type == "multipart/form-data":
        parts += request.POST.lists()
        for field, files in request.FILES.lists():
            for file in files:
                name = getattr(file, "folders", ""), file.name
                parts.append([field, name, hashlib.sha256(file.read()).hexdigest()])
                file.seek(0)
    else:
        parts.append(hashlib.sha256(request.body).hexdigest())
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def erase_replies(ids: Iterable[str]) -> None:
    """For whatever erases content. The receipts stay, so that a repeat still does nothing."""
    Receipt.objects.filter(mentions__overlap=list(ids)).update(reply=None)


def delete_expired() -> None:
    Receipt.objects.filter(created_at__lt=timezone.now() - LIFETIME).delete()


def _wrote() -> bool:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_current_xact_id_if_assigned() IS NOT NULL")
        return bool(cursor.fetchone()[0])


def _keep(ticket: Ticket, receipt: Receipt, response: HttpResponse) -> None:
    if not response.streaming:
        cookies = [cookie.OutputString() for cookie in response.cookies.values()]
        head = json.dumps([response.status_code, dict(response.items()), cookies]).encode()
        nonce, cipher = os.urandom(NONCE_SIZE), AESGCM(ticket.derive("reply"))
        receipt.reply = nonce + cipher.encrypt(nonce, head + b"\n" + response.content, None)
        # A 202 names work and holds none of its content, so it may outlive a redaction.
        if response.status_code != HTTPStatus.ACCEPTED:
            receipt.mentions = [id.decode() for id in dict.fromkeys(ID.findall(response.content))]
    receipt.save(force_insert=True)


def _replay(ticket: Ticket, receipt: Receipt, request_hmac: str) -> HttpResponse:
    if receipt.request_hmac != request_hmac:
        raise Unprocessable(
            "request.idempotency_key_reused",
            "This Idempotency-Key was used for a different request. Choose a new one.",
        )
    if receipt.reply is None:
        raise Conflict(
            "request.already_done",
            "This was done already, and its answer is no longer kept. Nothing was done again.",
            ids=receipt.mentions,
        )
    sealed, cipher = bytes(receipt.reply), AESGCM(ticket.derive("reply"))
    reply = cipher.decrypt(sealed[:NONCE_SIZE], sealed[NONCE_SIZE:], None)
    head, _, content = reply.partition(b"\n")
    status, headers, cookies = json.loads(head)
    response = HttpResponse(content, status=status, headers=headers | {REPLAYED: "true"})
    for cookie in cookies:
        response.cookies.load(cookie)
    return response
