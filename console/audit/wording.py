"""Entries in plain words. A new action needs one line in `SENTENCES`."""

from collections import defaultdict
from dataclasses import dataclass
from string import Formatter

from console.audit.models import Entry
from console.wording import in_words

# `{target}` becomes a link, and any other name in braces is one of the entry's details.
# A `*` stands for any kind of thing that has no sentence of its own, which is then `{thing}`.
SENTENCES = {
    "*.archived": "Archived the {thing} {target}",
    "*.cases_added": "Added cases to the {thing} {target}",
    "*.cases_changed": "Changed the cases of the {thing} {target}",
    "*.client_set": "Set the OAuth client for the MCP server {server} of {target}",
    "*.connected": "Connected the MCP server {server} of {target}",
    "*.created": "Created the {thing} {target}",
    "*.deleted": "Deleted the {thing} {target}",
    "*.disconnected": "Disconnected the MCP server {server} of {target}",
    "*.updated": "Changed the {thing} {target}",
    "agent.commented": "Commented on a draft or a label request of {target}",
    "agent.draft_created": "Started a draft of {target} from v{version}",
    "agent.draft_discarded": "Discarded a draft of {target}",
    "agent.duplicated": "Created the agent {target} as a copy",
    "agent.headers_rotated": "Sealed new headers for the MCP server {server} of {target}",
    "agent.headers_wiped": "Wiped the headers of the MCP server {server} of {target}",
    "agent.imported": "Published v{version} of {target} from a file",
    "agent.restored": "Restored an earlier version of {target} as v{version}",
    "agent.tools_reviewed": "Reviewed what MCP servers changed in the tools of {target}",
    "agent.updated": "Published v{version} of {target}",
    "automation.paused": "Paused the automation {target}",
    "automation.resumed": "Resumed the automation {target}",
    "callback.given_up": "Gave up the callback of {target}",
    "callback.redelivered": "Sent the callback of {target} again",
    "channel.secret_rotated": "Rotated the secret of the channel {target}",
    "confirmation.allowed": "Allowed a call to {tool} in {target}",
    "confirmation.denied": "Denied a call to {tool} in {target}",
    "defaults.updated": "Changed the account defaults of {target}",
    "evidence.exported": "Made an evidence pack of {target}",
    "execution.cancelled": "Cancelled the execution {target}",
    "execution.redacted": "Redacted the execution {target}",
    "executions.retried": "Retried executions of {target} in bulk: {count}",
    "experiment.cancelled": "Cancelled the experiment {target}",
    "experiment.redacted": "Redacted the experiment {target}",
    "experiment.started": "Started the experiment {target}",
    "invitation.created": "Invited {target} as {role}",
    "invitation.revoked": "Revoked the invitation of {target}",
    "key.created": "Created an API key for {target}",
    "key.revoked": "Revoked the API key of {target}",
    "knowledge_base.document_deleted": "Deleted {documents} from the knowledge base {target}",
    "knowledge_base.documents_updated": "Saved documents in the knowledge base {target}",
    "label.approved": "Approved moving the label {label} of {target} to v{toVersion}",
    "label.created": "Created the label {label} of {target} at v{toVersion}",
    "label.deleted": "Deleted the label {label} of {target}",
    "label.moved": "Moved the label {label} of {target} from v{fromVersion} to v{toVersion}",
    "label.protected": "Protected the label {label} of {target}",
    "label.rejected": "Rejected moving the label {label} of {target} to v{toVersion}",
    "label.requested": "Asked to move the label {label} of {target} to v{toVersion}",
    "label.rolled_back": "Rolled back {label} of {target} from v{fromVersion} to v{toVersion}",
    "label.rollout_aborted": "Aborted the rollout of v{toVersion} on {label} of {target}",
    "label.rollout_changed": "Gave v{toVersion} {percent}% of the work of {label} of {target}",
    "label.rollout_rolled_back": "Rolled back the rollout of v{toVersion} on {label} of {target}",
    "label.rollout_started": "Started v{toVersion} on {percent}% of {label} of {target}",
    "label.unprotected": "Lifted the protection of the label {label} of {target}",
    "label.withdrawn": "Withdrew the request to move {label} of {target} to v{toVersion}",
    "member.added": "Added {target} as {role}",
    "member.joined": "{target} joined as {role}",
    "member.password_reset": "Reset the password of {target}",
    "member.removed": "Removed {target} from the project",
    "member.role_changed": "Changed the role of {target} from {before} to {role}",
    "memory_store.file_deleted": "Deleted {path} from the memory store {target}",
    "memory_store.file_written": "Wrote {path} in the memory store {target}",
    "policy.changed": "Changed the {target}",
    "profile.activated": "Activated v{version} of the profile {target}",
    "profile.deactivated": "Deactivated v{version} of the profile {target}",
    "profile.published": "Published v{version} of the profile {target}",
    "project.renamed": "Renamed the project from {before} to {target}",
    "run.cancelled": "Cancelled the run {target}",
    "run.repeated": "Started the run {target} again",
    "serverless_tool.tested": "Called the serverless tool {target} with a vault's credential",
    "serverless_tool.secret_rotated": "Rotated the secret of the serverless tool {target}",
    "session.interrupted": "Stopped a turn of the session {target}",
    "session.redacted": "Redacted the session {target}",
    "sign_in.accepted": "Signed in",
    "sign_in.connected": "Connected single sign-on",
    "sign_in.password_changed": "Changed their password",
    "sign_in.rate_limited": "Was refused after too many attempts",
    "sign_in.refused": "Was refused for a wrong password",
    "sign_in.sso_refused": "Was refused after single sign-on",
    "user.erased": "Erased a customer of {target}",
    "user.exported": "Exported a customer of {target}",
    "webhook_secret.rotated": "Rotated the webhook secret of {target}",
}
FOR_MACHINES = {"agentIds"}  # The agents in whose History the entry shows.


@dataclass(frozen=True)
class Sentence:
    """The words on each side of the target's name, and the details that they leave out."""

    before: str
    after: str
    details: str


def pattern_for(action: str) -> str | None:
    return SENTENCES.get(action) or SENTENCES.get(f"*.{action.rpartition('.')[2]}")


def sentence_of(entry: Entry) -> Sentence:
    pattern = pattern_for(entry.action) or f"{entry.action}: {{target}}"
    values = {name: _as_text(value) for name, value in entry.details.items()}
    words = defaultdict(lambda: "?", values, thing=in_words(entry.action.partition(".")[0]))
    used = {name for _, name, _, _ in Formatter().parse(pattern)}
    before, _, after = pattern.partition("{target}")
    details = " · ".join(
        f"{in_words(name)}: {values[name]}"
        for name, value in sorted(entry.details.items(), key=lambda item: item[0] != "before")
        if name not in used | FOR_MACHINES and value not in (None, "", [], entry.target_id)
    )
    return Sentence(before.format_map(words), after.format_map(words), details)


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
