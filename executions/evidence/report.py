"""The page of a pack that a person reads and prints."""

from dataclasses import dataclass, field

from django.template.loader import render_to_string

from agents.diff.unified import unified_diff
from agents.diff.wording import label_of
from agents.queries import version_of
from executions.evidence.period import Period
from executions.evidence.records import Record

MAX_ROWS = 500
MAX_DIFF_LENGTH = 3000
LEFT_TO_THE_FILES = {"config", "definition", "details", "texts"}


@dataclass
class Section:
    """It keeps its first rows, and only counts the others."""

    file: str
    count: int = 0
    rows: list[Record] = field(default_factory=list)

    def add(self, record: Record) -> None:
        self.count += 1
        if self.count <= MAX_ROWS:
            self.rows.append({key: record[key] for key in record.keys() - LEFT_TO_THE_FILES})


def render_report(period: Period, about: Record, sections: dict[str, Section]) -> bytes:
    for version in sections["versions"].rows:
        version["changes"] = [label_of((key,)) for key in version["changedFields"]]
        if "system" in version["changedFields"]:
            version |= _prompt_diff(version["agentId"], version["version"])
    context = {kind.replace("-", "_"): section for kind, section in sections.items()}
    chosen = period.agents.order_by("folded_name") if period.agent_ids else None
    more = {"about": about, "chosen": chosen, "last_moment": period.last_moment}
    return render_to_string("evidence/report.html", context | more).encode()


def _prompt_diff(agent_id: str, number: int) -> Record:
    before, after = (version_of(agent_id, each).snapshot["system"] for each in (number - 1, number))
    diff = unified_diff(f"{before}\n" if before else "", f"{after}\n" if after else "")
    lines = [(line[0], line[1:]) for line in diff[:MAX_DIFF_LENGTH].split("\n") if line]
    return {"diff": lines, "isDiffCut": len(diff) > MAX_DIFF_LENGTH}
