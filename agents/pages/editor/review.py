"""What publishing a draft would do to the agent as it stands now."""

from functools import cached_property

from django.db.models import QuerySet
from django.http import QueryDict

from agents.actions.drafts import preview, without_headers
from agents.config.definition import Snapshot
from agents.diff.merge import Conflict, merge
from agents.drafts.models import AgentDraft
from agents.mcp.headers import live_snapshot
from agents.models import AgentVersion
from agents.pages.editor.draft import BLANK, Draft
from agents.pages.editor.hand_merges import MergeState, free_text_at, state_in, texts_at, with_texts
from agents.pages.editor.overlaps import Overlap
from agents.pages.wording import names_in

MAX_VERSIONS_SHOWN = 5


class Review:
    def __init__(
        self, draft: Draft, mine: Snapshot, data: QueryDict, saved: AgentDraft | None
    ) -> None:
        self.draft, self.agent, self.saved = draft, draft.agent, saved
        self.version = 0 if draft.is_new else self.agent.version
        # A new agent's name and model are no changes, so the diff leaves them out.
        bare = BLANK | {"name": mine["name"], "model": mine["model"]}
        self.before = bare if draft.is_new else live_snapshot(self.agent)
        self.config = self.mine = mine
        self.bases = state_in(data).bases
        self.overlaps: list[Overlap] = []
        if draft.is_stale:
            sides = with_texts(draft.base, self.bases), mine, self.theirs
            conflicts = merge(*sides).conflicts
            names = names_in(self.agent.project, sides) if conflicts else {}
            self.overlaps = [
                Overlap(each, data, names, self._is_free_text(each)) for each in conflicts
            ]
            answers = {each.conflict.id: each.answer for each in self.overlaps if each.choice}
            self.config = merge(*sides, answers).config
        edits = [edit for edit in draft.servers.header_edits() if edit]
        self.edits = [edit for edit in edits if edit.applies_to(self.config)]
        self.stranded_edits = [edit for edit in edits if edit not in self.edits]

    def _is_free_text(self, conflict: Conflict) -> bool:
        place = free_text_at(self.draft, self.mine, conflict.segments)
        return place is not None and isinstance(conflict.theirs, str)

    @property
    def state(self) -> str:
        free = [each.conflict.segments for each in self.overlaps if each.is_free_text]
        shown = texts_at(self.mine, free)
        return MergeState(version=self.version, shown=shown, bases=self.bases).model_dump_json()

    @property
    def theirs(self) -> Snapshot:
        return without_headers(self.before)

    @property
    def is_decided(self) -> bool:
        return all(overlap.choice for overlap in self.overlaps)

    @cached_property
    def after(self) -> Snapshot:
        return preview(self.agent, self.config, self.edits)

    @property
    def makes_a_version(self) -> bool:
        return self.after != self.before or self.draft.is_new

    @property
    def new_values(self) -> list[tuple[str, str]]:
        """The server and name of each header and URL secret that was typed in."""
        return [
            (edit.server, name) for edit in self.edits for name in [*edit.values, *edit.url_secrets]
        ]

    @property
    def is_empty(self) -> bool:
        return not (self.makes_a_version or self.new_values)

    @property
    def meanwhile(self) -> QuerySet[AgentVersion]:
        newer = self.agent.versions.filter(number__gt=self.draft.base_version)
        return newer.defer("snapshot").order_by("-number")[:MAX_VERSIONS_SHOWN]

    @property
    def versions_not_shown(self) -> int:
        return max(0, self.version - self.draft.base_version - MAX_VERSIONS_SHOWN)

    @property
    def seen(self) -> str:
        """What the reader agrees to publish, and over what. After a change they review again."""
        seen = f"{self.version}-archived" if self.agent.archived_at else str(self.version)
        return f"{seen}-{self.saved.revision}" if self.saved else seen
