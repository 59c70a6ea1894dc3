from django.db import transaction

from console.access.actor import Actor
from console.audit.log import record
from console.errors import Conflict
from executions.profiles.definition import ProfileRequest, hash_of
from executions.profiles.models import Profile, ProfileStatus, ProfileVersion
from executions.profiles.queries import get_profile, get_version


@transaction.atomic
def put_profile(
    *, actor: Actor, key: str, write: ProfileRequest, expected: int | None = None
) -> tuple[ProfileVersion, bool]:
    """The version with this definition, and whether it is new.

    An editor passes the latest number that it saw, or 0, so as not to bury a colleague's version.
    """
    profiles = Profile.objects.select_for_update(no_key=True)
    profile, _ = profiles.get_or_create(project=actor.project, key=key)
    definition = write.definition()
    digest = hash_of(definition)
    if same := profile.versions.filter(number=profile.latest_number, hash=digest).first():
        return same, False
    if expected not in (None, profile.latest_number):
        raise Conflict(
            "profile.version_conflict",
            f"The profile {key} is at version {profile.latest_number} by now.",
            currentVersion=profile.latest_number,
        )
    profile.latest_number += 1
    profile.save(update_fields=["latest_number"])
    version = profile.versions.create(
        number=profile.latest_number,
        definition=definition,
        hash=digest,
        note=write.note,
        author_name=actor.name,
    )
    record(actor, "profile.published", profile, version=version.number, hash=digest)
    return version, True


@transaction.atomic
def set_status(*, actor: Actor, key: str, number: int, status: ProfileStatus) -> ProfileVersion:
    version = get_version(get_profile(actor.project, key), number)
    if ProfileVersion.objects.filter(pk=version.pk).exclude(status=status).update(status=status):
        action = "profile.activated" if status == ProfileStatus.ACTIVE else "profile.deactivated"
        record(actor, action, version.profile, version=number)
    version.status = status
    return version
