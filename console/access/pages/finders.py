from collections.abc import Iterator

from django.db.models import Q
from django.urls import reverse

from console.access.actor import Actor
from console.access.roles import Permission
from console.pages.search import HITS_PER_FINDER, Hit


def find_members(actor: Actor, text: str) -> Iterator[Hit]:
    if not actor.may(Permission.ADMINISTER):
        return
    url = reverse("access:members", args=[actor.project.id])
    found = actor.project.members.filter(Q(user=text) | Q(user__email__icontains=text))
    for member in found.select_related("user")[:HITS_PER_FINDER]:
        yield Hit("Member", member.user_id, str(member), url, member.get_role_display())


def find_keys(actor: Actor, text: str) -> Iterator[Hit]:
    if not actor.may(Permission.ADMINISTER):
        return
    url = reverse("access:keys", args=[actor.project.id])
    found = actor.project.keys.filter(Q(id=text) | Q(service__icontains=text))
    for key in found[:HITS_PER_FINDER]:
        yield Hit("API key", key.id, str(key), url, key.get_role_display())
