from django.db.models import F, OuterRef, QuerySet

from console.access.models import Project
from console.errors import Conflict, NotFound
from executions.profiles.models import Profile, ProfileStatus, ProfileVersion


def latest_versions(project: Project) -> QuerySet[ProfileVersion]:
    """One for each profile."""
    versions = ProfileVersion.objects.filter(profile__project=project).select_related("profile")
    return versions.filter(number=F("profile__latest_number"))


def get_profile(project: Project, key: str) -> Profile:
    try:
        return project.profiles.get(key=key)
    except Profile.DoesNotExist:
        raise NotFound("profile.not_found") from None


def get_version(profile: Profile, number: int | None = None) -> ProfileVersion:
    """The latest, without a number."""
    try:
        return profile.versions.get(number=profile.latest_number if number is None else number)
    except ProfileVersion.DoesNotExist:
        message = f"This profile has versions 1 to {profile.latest_number}."
        raise NotFound("profile.version_not_found", message) from None


def active_versions(profile: Profile | OuterRef) -> QuerySet[ProfileVersion]:
    """The one in force comes first."""
    active = ProfileVersion.objects.filter(profile=profile, status=ProfileStatus.ACTIVE)
    return active.order_by("-number")


def number_in_force(profile: Profile) -> int | None:
    return active_versions(profile).values_list("number", flat=True).first()


def version_to_run(profile: Profile) -> ProfileVersion:
    if version := active_versions(profile).first():
        return version
    raise Conflict("profile.inactive", f"No version of {profile.key} is active. Activate one.")
