from django.http import HttpResponse
from django.utils.http import content_disposition_header

from console.access.actor import Actor
from console.audit.readings import log_reading
from console.errors import NotFound
from executions.models import File
from executions.models.file import is_image
from executions.models.queries import visible
from executions.models.readings import log_customers


def file_response(actor: Actor, file_id: str) -> HttpResponse:
    """As it was uploaded. Only an image is shown, and nothing can run in our origin."""
    if not (
        file := visible(File.objects.defer("smaller", "text"), actor).filter(id=file_id).first()
    ):
        raise NotFound("file.not_found", "There is no such file. It may have been redacted.")
    log_reading(actor, [file])
    log_customers(actor, file.executions.all())
    is_shown = is_image(file.attachment)
    headers = {
        "Content-Type": file.media_type if is_shown else "application/octet-stream",
        "Content-Disposition": content_disposition_header(not is_shown, file.name) or "inline",
        "Content-Security-Policy": "default-src 'none'; img-src 'self'; sandbox",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "private, no-store",
    }
    return HttpResponse(file.data, headers=headers)
