from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from agents.config.parts import ModelId
from agents.config.shapes import ReadOnly
from agents.resources.knowledge.limits import MAX_CHARACTERS
from agents.resources.shapes import ResourceRequest, ResourceResponse
from console.validation.shapes import Name, Output, Shape, not_blank

MAX_QUERY_LENGTH = 2000

NullIfEmpty = Annotated[str | None, AfterValidator(lambda text: text or None)]


class KnowledgeBaseUpdateRequest(ResourceRequest):
    embedding_model: ModelId | None = Field(
        default=None, description="With one, search joins meaning and words. `null` removes it."
    )

    document_count: ReadOnly = None
    passage_count: ReadOnly = None
    embedded_count: ReadOnly = None
    embedding_problem: ReadOnly = None
    embedding_cost_usd: ReadOnly = None


class KnowledgeBaseCreateRequest(KnowledgeBaseUpdateRequest):
    name: Name


class KnowledgeBaseResponse(ResourceResponse):
    document_count: int
    passage_count: int
    embedding_model: NullIfEmpty
    embedded_count: int = Field(description="How many passages the model has been through.")
    embedding_problem: NullIfEmpty = Field(description="Why embedding is held up, if it is.")
    embedding_cost_usd: float = Field(description="Of embedding its passages, by every model.")


class DocumentRequest(Shape):
    name: Name
    text: Annotated[
        str,
        Field(max_length=MAX_CHARACTERS, description="Markdown or plain text."),
        AfterValidator(not_blank),
    ]


class DocumentResponse(Output):
    id: str
    name: str
    format: Literal["text", "markdown", "html", "pdf", "word", "excel", "powerpoint", "csv"]
    page_count: int | None
    pages_without_text: int = Field(description="Blank or scanned pages, which no search finds.")
    passage_count: int
    warnings: list[str] = Field(description="What was left out or assumed in reading it.")
    created_at: datetime
    updated_at: datetime
    updated_by: str


class DocumentTextResponse(DocumentResponse):
    text: str = Field(description="As it was read. Form feeds divide pages and slides.")


class DocumentAddedResponse(DocumentResponse):
    replaced: bool = Field(description="Whether it took the place of another text of this name.")


class UploadResponse(Output):
    data: list[DocumentAddedResponse]


class SearchQuery(BaseModel):
    query: str = Field(min_length=1, max_length=MAX_QUERY_LENGTH)
    limit: int = Field(default=8, ge=1, le=100)


class PassageResponse(Output):
    document_id: str
    document_name: str
    page: int | None
    heading: str
    text: str
    score: float = Field(description="Comparable within one search only.")


class SearchResponse(Output):
    data: list[PassageResponse]
    warnings: list[str] = Field(description="Why it went by words alone, though it has a model.")
