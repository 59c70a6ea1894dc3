"""A rollout's figures, and where its evidence stands, in a sentence."""

from dataclasses import dataclass
from functools import cached_property

from agents.labels.models import Rollout, RolloutStatus
from executions.overview.figures import Sums, health_of
from executions.overview.periods import Period
from executions.rollouts.guard import CONVINCING
from executions.rollouts.models import Standing, Watch

HIGHEST_ODDS = 1_000_000


@dataclass
class Reading:
    rollout: Rollout
    watch: Watch

    @cached_property
    def period(self) -> Period:
        return Period.between(self.rollout.started_at, self.rollout.ended_at)

    @cached_property
    def versions(self) -> dict[int, Sums]:
        """The label's own, then the candidate."""
        rollout = self.rollout
        found = health_of(rollout.agent, self.period, rollout.label).by_version()
        return {n: found.get(n, Sums()) for n in (rollout.from_version, rollout.to_version)}

    @property
    def is_waiting(self) -> bool:
        return self.rollout.is_due and self.watch.holds_step

    @property
    def tone(self) -> str:
        if self.rollout.ended_at:
            return {"ROLLED_BACK": "danger", "COMPLETED": "success"}.get(
                self.rollout.status, "info"
            )
        needs_care = self.watch.is_overdue or self.watch.is_suspect or self.is_waiting
        return "warning" if needs_care else "info"

    @property
    def summary(self) -> str:
        rollout, candidate = self.rollout, f"v{self.rollout.to_version}"
        match rollout.status:
            case RolloutStatus.ROLLED_BACK:
                return f"The guard rolled {candidate} back. {rollout.ending_note}"
            case RolloutStatus.COMPLETED:
                return f"The rollout is complete: {rollout.label} moved to {candidate}."
            case RolloutStatus.ABORTED:
                return f"The rollout was aborted. {rollout.ending_note}".strip()
        if self.watch.is_overdue:
            return (
                f"No worker has looked at this rollout since {self.watch.looked_at:%d %b, %H:%M} "
                f"UTC, so nothing rolls {candidate} back or takes the next step. Check the workers."
            )
        if not any(rollout.plan["guard"].values()):
            return f"The guard is off, so nothing rolls {candidate} back by itself."
        if rollout.percent == 100:
            return f"{candidate} gets all new work, so the guard has nothing to compare it with."
        if not (standing := self.watch.standing):
            return "The guard hasn’t looked yet. It does so as soon as a worker runs."
        waits = " The next step waits." if self.is_waiting else ""
        if self.watch.is_suspect:
            return (
                f"{candidate} looks worse, but chance may still explain it. "
                f"{self.verdict(standing)} The guard acts at 1 of {CONVINCING}.{waits}"
            )
        if lack := self.watch.shortfall:
            return f"There is too little traffic to judge: {lack} that this step needs.{waits}"
        return f"Nothing shows {candidate} to be worse. {self._compared(standing)}"

    def verdict(self, standing: Standing) -> str:
        odds = int(min(standing.now.strength, HIGHEST_ODDS))
        return (
            f"{self._compared(standing)} Equal versions would differ so much in at most "
            f"1 of {odds:,} rollouts."
        )

    def _compared(self, standing: Standing) -> str:
        (own, of_own), (candidate, of_candidate) = self.versions.items()
        return (
            f"v{candidate} {standing.deed} in {standing.now.on_candidate:,} of "
            f"{of_candidate.executions:,} executions, and v{own} in {standing.now.on_label:,} of "
            f"{of_own.executions:,}."
        )
