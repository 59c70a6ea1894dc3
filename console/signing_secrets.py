"""The secrets that sign a holder's requests. One that was replaced goes on signing for a day."""

from datetime import timedelta
from itertools import pairwise

from django.utils import timezone

from console.ids import new_id
from console.models import Secret
from console.outbound.signing import generate_secret
from console.sealing import Place

OVERLAP = timedelta(hours=24)
MAX_SIGNATURES = 5


def in_use(place: Place) -> list[Secret]:
    """Newest first."""
    rows = list(place.rows().order_by("-pk")[:MAX_SIGNATURES])
    since = timezone.now() - OVERLAP
    return rows[:1] + [old for newer, old in pairwise(rows) if newer.sealed_at > since]


def rotate(place: Place, *, by: str) -> str:
    """Seal a new secret and return it. The caller has locked the holder."""
    secret = generate_secret()
    place.seal({new_id("secret"): secret}, by=by)
    place.rows().exclude(pk__in=[row.pk for row in in_use(place)]).delete()
    return secret
