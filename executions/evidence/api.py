from django.http import FileResponse
from pydantic import Field

from console.access.roles import Permission
from console.api.routing import ZIP, ApiRequest, Key, ProjectRouter
from console.validation.shapes import Output
from executions.evidence.keys import signing_key
from executions.evidence.manifest import as_pem
from executions.evidence.packs import make_pack
from executions.evidence.period import EvidenceRequest

router = ProjectRouter(tags=["Audit"])
AUDIT = Key(Permission.AUDIT)


class EvidenceKeyResponse(Output):
    public_key: str = Field(description="Ed25519, in PEM.")


@router.post("/evidence", auth=AUDIT, openapi_extra=ZIP)
def create_evidence(request: ApiRequest, body: EvidenceRequest) -> FileResponse:
    """A signed zip of what was published, approved, tested and live in a period. No content."""
    return make_pack(actor=request.auth, write=body)


@router.get("/evidence-key", auth=AUDIT, response=EvidenceKeyResponse)
def get_evidence_key(request: ApiRequest) -> EvidenceKeyResponse:
    """The key that verifies this project's packs. It never changes."""
    return EvidenceKeyResponse(public_key=as_pem(signing_key(request.auth.project).public_key()))
