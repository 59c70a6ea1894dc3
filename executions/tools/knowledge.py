"""`knowledge_search`: passages from all of an agent's knowledge bases, ranked together."""

from agents.resources.knowledge.models import KnowledgeBase
from agents.resources.knowledge.search import Hit, Search
from agents.resources.knowledge.shapes import MAX_QUERY_LENGTH
from console.db.threads import in_thread
from executions.models.failures import Failure
from executions.tools.base import Call, Tool, ToolContext, takes

PASSAGES = 8
BY_WORDS = "It matches words and not meanings: if nothing fits, try synonyms."
BY_MEANING = "It matches meanings as well as words, so some passages may be beside the point."
WORDS_ONLY = "This search went by words, and not fully by meaning: if nothing fits, try synonyms."
NOTHING = "No passage matches. Try other words, in the language of the documents."


async def offer(context: ToolContext) -> list[Tool]:
    if not (config := context.plan.config) or not config.knowledge_bases:
        return []
    chosen = KnowledgeBase.objects.filter(
        project=context.execution.project_id, pk__in=config.knowledge_bases
    ).order_by("pk")
    bases = await in_thread(lambda: list(chosen.all()))
    live = [base for base in bases if not base.archived_at]
    for base in bases:
        if base.archived_at:
            message = f"The knowledge base “{base}” was archived, so it can't be searched."
            context.missing.append(Failure("knowledge_base.archived", message))
    names = ", ".join(f"“{base}”" for base in live)
    matches = BY_MEANING if all(base.embedding_model for base in live) else BY_WORDS

    async def run(call: Call) -> str:
        query = call.arguments["query"][:MAX_QUERY_LENGTH]
        search = await in_thread(lambda: Search(list(chosen.filter(archived_at=None)), query))
        await search.embed()
        found = await in_thread(search.finish, PASSAGES)
        call.costs.append(found.cost)
        call.warnings.extend(("knowledge_base.words_only", each) for each in found.warnings)
        answer = _listed(found.hits, {base.id: base.name for base in search.bases})
        return f"{answer}\n\n[{WORDS_ONLY}]" if found.warnings else answer

    tool = Tool(
        name="knowledge_search",
        origin="knowledge",
        description=(
            f"Search the documents in {names}. Gives the best passages, each with its "
            f"source. {matches}"
        ),
        schema=takes(query="A question or some keywords, in the language of the documents."),
        run=run,
        read_only=True,
    )
    return [tool] if live else []


def _listed(hits: list[Hit], names: dict[str, str]) -> str:
    entries = [
        f"[{rank}] {hit.passage} (in {names[hit.passage.base_id]})\n{hit.passage.text}"
        for rank, hit in enumerate(hits, start=1)
    ]
    return "\n\n".join(entries) or NOTHING
