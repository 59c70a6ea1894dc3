"""Entries in plain words. Actions read `thing.verb` or `thing.part_verb`, so few need a phrase."""

from pydantic.alias_generators import to_snake

from console.audit.models import Entry

PHRASES = {
    "agent.updated": "Published a new version of",
    "experiment.cases_added": "Added cases to experiment",
    "invitation.created": "Invited",
    "invitation.revoked": "Revoked the invitation of",
    "key.created": "Created a key for",
    "key.revoked": "Revoked",
    "member.joined": "Joined as",
    "memory_store.file_deleted": "Deleted a file of memory store",
    "memory_store.file_written": "Wrote a file in memory store",
    "sign_in.accepted": "Signed in",
    "sign_in.connected": "Connected single sign-on",
    "sign_in.password_changed": "Changed their password",
    "sign_in.rate_limited": "Refused after too many attempts",
    "sign_in.refused": "Refused for a wrong password",
    "sign_in.sso_refused": "Refused after single sign-on",
}


def phrase(action: str) -> str:
    """The words that come before the target's name."""
    if action in PHRASES:
        return PHRASES[action]
    thing, _, deed = action.replace("_", " ").rpartition(".")
    part, _, verb = deed.rpartition(" ")
    return f"{verb.capitalize()} {f'the {part} of ' if part else ''}{thing}"


def details(entry: Entry) -> str:
    return " · ".join(
        f"{to_snake(name).replace('_', ' ')}: {_in_words(value)}"
        for name, value in entry.details.items()
        if value not in (None, "", [], entry.target_id)
    )


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
