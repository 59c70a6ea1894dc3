from collections.abc import Sequence

from agents.resources.vaults.models import Vault
from console.access.models import Project
from console.errors import Conflict
from console.models import Secret
from console.validation.text import told_apart
from console.validation.urls import origin_of


def require_vaults(ids: Sequence[str]) -> None:
    """Archiving wiped a vault's credentials, so work that relies on it must not call out."""
    if ids and (gone := Vault.objects.filter(pk__in=ids).exclude(archived_at=None).first()):
        raise Conflict(
            "vault.archived",
            f"The vault “{gone}” was archived, so the call wasn't made. "
            "Start a new session with another vault.",
        )


def vaults_for(project: Project, url: str) -> list[tuple[str, str]]:
    """The id and name of each vault that has headers for this address."""
    holders = Secret.objects.filter(scope="headers", origin=origin_of(url)).values("holder")
    found = Vault.live(project).filter(pk__in=holders).order_by("folded_name")
    return told_apart(found.values_list("pk", "name"))
