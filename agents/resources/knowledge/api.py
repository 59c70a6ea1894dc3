from ninja import Query

from agents.resources.actions import require_live
from agents.resources.api import EDIT, READ, add_common_routes
from agents.resources.knowledge import actions
from agents.resources.knowledge.models import Document, KnowledgeBase
from agents.resources.knowledge.queries import DocumentQuery, get_document, list_documents
from agents.resources.knowledge.reading import read_files, read_text
from agents.resources.knowledge.search import search
from agents.resources.knowledge.shapes import (
    DocumentAddedResponse,
    DocumentRequest,
    DocumentResponse,
    DocumentTextResponse,
    KnowledgeBaseCreateRequest,
    KnowledgeBaseResponse,
    KnowledgeBaseUpdateRequest,
    PassageResponse,
    SearchQuery,
    SearchResponse,
    UploadResponse,
)
from agents.resources.queries import get_resource
from console.api.bodies import parse_json
from console.api.routing import ApiRequest, ProjectRouter
from console.db.paging import Listing, Page
from console.validation.shapes import parse

PATH = "/knowledge-bases"
FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}
JSON_OR_FILES = {
    "required": True,
    "content": {
        "application/json": {"schema": DocumentRequest.model_json_schema()},
        "multipart/form-data": {
            "schema": {"type": "object", "properties": {"files": FILES}, "required": ["files"]}
        },
    },
}

router = ProjectRouter(tags=["Knowledge bases"])


def _base(request: ApiRequest, id: str) -> KnowledgeBase:
    return get_resource(KnowledgeBase, request.auth.project, id)


@router.post(PATH, auth=EDIT, response={201: KnowledgeBaseResponse})
def create_knowledge_base(request: ApiRequest, body: KnowledgeBaseCreateRequest) -> KnowledgeBase:
    return actions.create(actor=request.auth, write=body)


@router.patch(f"{PATH}/{{id}}", auth=EDIT, response=KnowledgeBaseResponse)
def update_knowledge_base(
    request: ApiRequest, id: str, body: KnowledgeBaseUpdateRequest
) -> KnowledgeBase:
    return actions.update(actor=request.auth, id=id, write=body)


@router.post(
    f"{PATH}/{{id}}/documents",
    auth=EDIT,
    response={201: DocumentAddedResponse | UploadResponse},
    openapi_extra={"requestBody": JSON_OR_FILES},
)
def add_knowledge_documents(request: ApiRequest, id: str) -> DocumentAddedResponse | UploadResponse:
    """JSON adds one document and answers it. Files are added all or none, and answer a list.

    A document of the same name is replaced. It can be searched as soon as the answer arrives.
    """
    require_live(_base(request, id))
    if request.content_type == "multipart/form-data":
        sources = read_files([file for _, files in request.FILES.lists() for file in files])
        documents = actions.put_documents(actor=request.auth, id=id, sources=sources)
        return UploadResponse.model_validate({"data": documents})
    body = parse(DocumentRequest, parse_json(request.body))
    sources = [read_text(body.name, body.text)]
    [document] = actions.put_documents(actor=request.auth, id=id, sources=sources)
    return DocumentAddedResponse.model_validate(document)


@router.get(f"{PATH}/{{id}}/documents", auth=READ, response=Listing[DocumentResponse])
def list_knowledge_documents(
    request: ApiRequest, id: str, query: Query[DocumentQuery]
) -> Page[Document]:
    return list_documents(_base(request, id), query)


@router.get(f"{PATH}/{{id}}/documents/{{document_id}}", auth=READ, response=DocumentTextResponse)
def get_knowledge_document(request: ApiRequest, id: str, document_id: str) -> Document:
    return get_document(_base(request, id), document_id)


@router.delete(f"{PATH}/{{id}}/documents/{{document_id}}", auth=EDIT, response=DocumentResponse)
def delete_knowledge_document(request: ApiRequest, id: str, document_id: str) -> Document:
    return actions.delete_document(actor=request.auth, id=id, document_id=document_id)


@router.get(f"{PATH}/{{id}}/search", auth=READ, response=SearchResponse)
def search_knowledge_base(
    request: ApiRequest, id: str, query: Query[SearchQuery]
) -> SearchResponse:
    """The best passages first, as `knowledge_search` finds them."""
    found = search([_base(request, id)], query.query, limit=query.limit)
    return SearchResponse(
        data=[
            PassageResponse(
                document_id=hit.passage.document_id,
                document_name=hit.passage.document.name,
                page=hit.passage.page,
                heading=hit.passage.heading,
                text=hit.passage.text,
                score=round(hit.score, 4),
            )
            for hit in found.hits
        ],
        warnings=found.warnings,
    )


add_common_routes(router, PATH, KnowledgeBase, KnowledgeBaseResponse)
