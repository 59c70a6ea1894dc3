"""What the scripted model says. It understands nothing: these keyword rules are all there is."""

import json
import re
from dataclasses import dataclass
from typing import Any
from zlib import crc32

from executions.demo import handbook

NO_RULE = (
    "I am a scripted model, and I have no rule for that. Ask the Order helper “Where is order "
    "1042?” or “Refund order 1017”, or ask the Support desk “Can I return order 1017?” "
    "For real answers, connect a provider and change this agent's model."
)
IMAGE = "[image]"
POLICY = (
    "Any umbrella can be returned within 30 days. "
    "A faulty one is replaced or refunded for two years, and we pay the postage."
)
CATEGORIES = {
    "damage": "broke|snapped|torn|inside out",
    "billing": "charged|invoice|payment",
    "delivery": "parcel|arrive|late",
}


@dataclass(frozen=True)
class Turn:
    instructions: str
    question: str
    tools: list[str]
    results: list[str]  # From tools and background subagents, since the question.

    def mentions(self, words: str) -> bool:
        return bool(re.search(rf"\b({words})", self.question, re.IGNORECASE))

    @property
    def order(self) -> str | None:
        found = re.search(r"\b\d{4}\b", self.question)
        return found[0] if found else None


Calls = dict[str, dict[str, Any]]  # Arguments, by tool.
Reply = str | Calls


def reply_to(turn: Turn) -> Reply:
    reply = next(filter(None, (rule(turn) for rule in RULES)), NO_RULE)
    sign_off = re.search(r'Sign off with "(.+)"', turn.instructions)
    return f"{reply} {sign_off[1]}" if sign_off and isinstance(reply, str) else reply


def _triage(turn: Turn) -> Reply | None:
    if not turn.instructions.startswith("Sort the ticket"):
        return None
    category = next((name for name, words in CATEGORIES.items() if turn.mentions(words)), "unknown")
    return json.dumps({"category": category, "urgent": turn.mentions("today|urgent")})


def _summarise(turn: Turn) -> Reply | None:
    if not turn.instructions.startswith("Summarise"):
        return None
    sentences = re.findall(r"[A-Z][^.?!\"\n]*\.", turn.question)
    return f"In short: {' '.join(sentences[:3]) or turn.question[:200]}"


def _judge(turn: Turn) -> Reply | None:
    if not turn.instructions.startswith("Judge whether"):
        return None
    passed = "sorry" in str(json.loads(turn.question)["answer"])
    reason = (
        f"The scripted judge only looks for “sorry”, which is {'there' if passed else 'missing'}."
    )
    return json.dumps({"reason": reason, "passed": passed})


def _take_claim(turn: Turn) -> Reply | None:
    known = re.search(r"name is (.*)\. Their plan is (.*)\.", turn.instructions)
    if not known:
        return None
    sent = re.findall(r'<file name="(.*)">', turn.question)
    sent += ["a picture, which a script can't look at"] * (IMAGE in turn.question)
    thanks = f" Thank you for {' and '.join(sent)}." if sent else ""
    return f"Hello, {known[1]}. Your {known[2]} plan covers wind damage.{thanks}"


def _delegate(turn: Turn) -> Reply | None:
    subagents = [tool for tool in turn.tools if tool.startswith("delegate_to_")]
    if not subagents or not (turn.order or turn.mentions("return|refund")):
        return None
    if not turn.results:
        return {tool: {"task": turn.question} for tool in subagents}
    answers = [result for result in turn.results if not result.startswith("Started as task")]
    return "\n\n".join(re.sub(r"^Background task .*\n", "", answer) for answer in answers)


def _remember(turn: Turn) -> Reply | None:
    if "memory_write" not in turn.tools or not turn.mentions("remember"):
        return None
    path = f"notes/{crc32(turn.question.encode()):08x}.md"
    if not turn.results:
        return {"memory_write": {"store": handbook.STORE, "path": path, "text": turn.question}}
    return f"I wrote that to {path}, in {handbook.STORE}. {turn.results[-1]}"


def _apologise(turn: Turn) -> Reply | None:
    if "skill_read" not in turn.tools or not turn.mentions("complain"):
        return None
    if not turn.results:
        return {"skill_read": {"name": handbook.SKILL, "path": handbook.EXAMPLE_PATH}}
    return turn.results[-1]


def _check_stock(turn: Turn) -> Reply | None:
    if "check_stock" not in turn.tools or not turn.mentions("stock"):
        return None
    if not turn.results:
        model = re.search("Compact|Classic|Colossus", turn.question, re.IGNORECASE)
        return {"check_stock": {"model": model[0] if model else ""}}
    counts = re.findall(r'"([^"]+)":(\d+)', turn.results[-1])
    return " ".join(f"{model}: {count} in stock." for model, count in counts) or turn.results[-1]


def _track_parcel(turn: Turn) -> Reply | None:
    if "trackParcel" not in turn.tools or not (turn.order and turn.mentions("track")):
        return None
    if not turn.results:
        return {"trackParcel": {"order": turn.order}}
    parcel = json.loads(turn.results[-1])
    return f"The courier says: {parcel.get('status') or parcel['error']}."


def _look_it_up(turn: Turn) -> Reply | None:
    if "knowledge_search" not in turn.tools or not turn.mentions("how |clean|dry|garantia"):
        return None
    if not turn.results:
        return {"knowledge_search": {"query": turn.question}}
    best = re.match(r"\[1\] (.*)\n(.*)", turn.results[-1])
    return f"{best[2]}\n\nFrom {best[1]}." if best else "The handbook has nothing on that."


def _handle_order(turn: Turn) -> Reply | None:
    if "shop__look_up_order" not in turn.tools or not turn.order:
        return None
    if not turn.results:
        return {"shop__look_up_order": {"order": turn.order}}
    order = json.loads(turn.results[-1])
    if "error" in order:
        return f"I'm sorry, that didn't go through. {order['error']}"
    facts = f"Order {order['order']}, a {order['item']} for {order['total']},"
    if order["status"] == "refunded":
        return f"{facts} is refunded. I'm sorry that it let you down."
    if turn.mentions("refund") and "shop__refund" in turn.tools:
        return {"shop__refund": {"order": turn.order, "reason": "The customer asked for it."}}
    return f"{facts} shows as {order['status']}."


def _explain_policy(turn: Turn) -> Reply | None:
    return POLICY if turn.mentions("return|refund|policy|faulty") else None


RULES = [
    _triage,
    _summarise,
    _judge,
    _take_claim,
    _delegate,
    _remember,
    _apologise,
    _check_stock,
    _track_parcel,
    _handle_order,
    _explain_policy,
    _look_it_up,
]
