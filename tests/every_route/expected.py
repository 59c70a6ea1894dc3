"""Who gets in where. Written from the manual's table of roles, never from the code's."""

import re
from typing import NamedTuple

OWNERS = {"owner"}
EDITORS = OWNERS | {"editor"}
AUDITORS = OWNERS | {"auditor"}
HANDLERS = EDITORS | {"support"}
MEMBERS = HANDLERS | {"auditor"}
SERVICES = {"service"}

READ, WRITE, ANY = {"GET"}, {"POST", "PUT", "PATCH", "DELETE"}, None

WORK = "(sessions|executions|runs)"
HANDLING = (
    "(confirm|confirmations|interrupt|cancel|retry|resume|redact|redeliver|archive|callback"
    "|feedback)"
)
RESOURCES = (
    "(environments|vaults|memory-stores|skills|knowledge-bases|serverless-tools|tool-servers"
    "|snippets|providers|defaults|automations|channels|alerts)"
)
OWNED = "(members|invitations|keys|settings|policy|webhook-secret)"
FORMS = "(new|edit|duplicate|restore|archive|delete|remove|move|import.*|upload|headers)"


class Rule(NamedTuple):
    """`admitted` must get in, `optional` may, and everyone else must not."""

    methods: set | None
    shape: str
    admitted: set
    optional: frozenset | set = frozenset()


# The first rule that matches the start of a route's shape holds.
SHARED = [
    Rule(ANY, "(audit|admin|access-log|evidence|evidence-key)", AUDITORS),
    Rule(READ, "policy", OWNERS, MEMBERS),
    Rule(ANY, "(users|executions/customer/(export|erase))", HANDLERS),
    Rule(ANY, OWNED, OWNERS),
    Rule(ANY, r"agents/\*/labels/\*/(un)?protect(ion)?", OWNERS),
    Rule(WRITE, r"agents/\*/archive", OWNERS, EDITORS),  # Owners only, with a protected label
    Rule(WRITE, "(providers|environments/base)", OWNERS),
    Rule(READ, "environments/base/edit", OWNERS),
    Rule(WRITE, "defaults", OWNERS, EDITORS),
]
API_RULES = [
    *SHARED,
    Rule(WRITE, r"label-requests/\*/withdraw", set(), EDITORS),  # Only the asker
    Rule(READ, r"agents/\*/(mcp-servers/\*/oauth|tool-changes)", MEMBERS),
    Rule(WRITE, r"agents/\*/mcp-servers/\*/oauth", OWNERS, EDITORS),  # As for archiving
    Rule(ANY, r"(agents/\*/file|agent-files/diff)", MEMBERS),
    Rule(WRITE, "agent-files", EDITORS),
    Rule(READ, "files", HANDLERS | SERVICES),
    Rule(ANY, "(openai|files)", EDITORS | SERVICES),
    Rule(READ, r"(agents/\*/drafts|label-requests/\*/comments)", MEMBERS),
    Rule(READ, r"agents/\*/stats", MEMBERS),
    Rule(READ, "(agents|profiles|label-requests|live-versions)", MEMBERS | SERVICES),
    Rule(READ, r"memory-stores/\*/.*", HANDLERS, MEMBERS),
    Rule(READ, RESOURCES, MEMBERS),
    Rule(READ, rf"{WORK}/\*/(events|messages)", HANDLERS | SERVICES, MEMBERS),
    Rule(ANY, r"executions/(bulk-retry|\*/steps/\*/request)", HANDLERS | SERVICES),
    Rule(READ, WORK, MEMBERS | SERVICES),
    Rule(WRITE, r"sessions/\*/archive", EDITORS | SERVICES, HANDLERS),
    Rule(WRITE, rf"{WORK}/\*/{HANDLING}", HANDLERS | SERVICES),
    Rule(WRITE, WORK, EDITORS | SERVICES),
    Rule(WRITE, f"(agents|profiles|label-requests|{RESOURCES})", EDITORS),
    Rule(READ, ".*", EDITORS, MEMBERS | SERVICES),
    Rule(WRITE, ".*", EDITORS, SERVICES),
]
PAGE_RULES = [
    *SHARED,
    Rule(READ, r"files/\*", HANDLERS),
    Rule(ANY, rf"{WORK}/(bulk-.*|\*/steps/.*)", HANDLERS),
    Rule(ANY, f"(providers|defaults)/(.*/)?{FORMS}", OWNERS),
    Rule(ANY, rf"({WORK}|waiting)/(.*/)?{HANDLING}", EDITORS, HANDLERS),
    Rule(ANY, f"(.*/)?{FORMS}$", EDITORS),
    Rule(READ, rf"(agents|profiles|label-requests|{RESOURCES}|{WORK})(/\*)?$", MEMBERS),
    Rule(READ, r"agents/\*/(history|versions|diff|blame|labels|mcp-servers)(/\*)?$", MEMBERS),
    Rule(READ, ".*", OWNERS, MEMBERS),
    Rule(WRITE, f"({WORK}|waiting)", EDITORS, HANDLERS),
    Rule(WRITE, ".*", OWNERS, EDITORS),
]


def rule_for(route):
    return next(
        rule
        for rule in (PAGE_RULES if route.is_page else API_RULES)
        if (rule.methods is ANY or route.method in rule.methods)
        and re.match(f"(?:{rule.shape})(/|$)", route.shape)
    )
