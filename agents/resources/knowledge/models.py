from decimal import Decimal

from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVectorField
from django.db import models
from django.urls import reverse
from django.utils import timezone

from agents.resources.base import Resource
from console.db.ids import id_field


class KnowledgeBase(Resource):
    kind = "knowledge_base"
    icon = "book"

    id = id_field("kb")
    # Sums over its documents, which every search needs.
    document_count = models.PositiveIntegerField(default=0)
    passage_count = models.PositiveIntegerField(default=0)
    word_count = models.PositiveBigIntegerField(default=0)
    embedded_count = models.PositiveIntegerField(default=0)

    embedding_model = models.TextField(blank=True, default="")
    dimensions = models.PositiveIntegerField(null=True)
    embedded_through = models.BigIntegerField(default=0, help_text="A passage's id.")
    embedding_run = models.TextField(default="", help_text="Its jobs carry it. Empty when idle.")
    embedding_problem = models.TextField(default="")
    embedding_cost_usd = models.DecimalField(max_digits=24, decimal_places=10, default=Decimal(0))
    centre = models.BinaryField(
        null=True, help_text="Its mean vector, once this model has been through every passage."
    )

    @property
    def searches_by_meaning(self) -> bool:
        return self.centre is not None

    @property
    def unembedded_count(self) -> int:
        return self.passage_count - self.embedded_count if self.embedding_model else 0

    def behaviour(self) -> dict[str, str]:
        """The model is told the name, and questions go to the embedding model."""
        return {"Name": self.name, "Embedding model": self.embedding_model or "none"}


class Document(models.Model):
    """The text of a file. The file itself isn't kept."""

    class Format(models.TextChoices):
        TEXT = "text", "Text"
        MARKDOWN = "markdown", "Markdown"
        HTML = "html", "HTML"
        PDF = "pdf", "PDF"
        WORD = "word", "Word"
        EXCEL = "excel", "Excel"
        POWERPOINT = "powerpoint", "PowerPoint"
        CSV = "csv", "CSV"

    id = id_field("doc")
    base = models.ForeignKey(KnowledgeBase, models.CASCADE, "documents", db_index=False)
    name = models.CharField(max_length=256)
    folded_name = models.TextField()
    replaced = False  # Whether the request that just stored it took the place of another text.
    format = models.CharField(max_length=16, choices=Format)
    text = models.TextField(help_text="Form feeds divide pages and slides.")
    warnings = models.JSONField(default=list, help_text="What was left out or assumed.")
    page_count = models.PositiveIntegerField(null=True)
    pages_without_text = models.PositiveIntegerField(default=0)
    passage_count = models.PositiveIntegerField()
    word_count = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)
    updated_by = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["base", "name"], name="document_name_is_unique")
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("knowledge:document", args=[self.base.project_id, self.base_id, self.id])

    @property
    def page_noun(self) -> str:
        return "slide" if self.format == self.Format.POWERPOINT else "page"


class Passage(models.Model):
    base = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="+")
    document = models.ForeignKey(Document, models.CASCADE, related_name="passages")
    number = models.PositiveIntegerField()
    page = models.PositiveIntegerField(null=True)
    heading = models.TextField(blank=True)
    word_count = models.PositiveIntegerField()
    terms = SearchVectorField()
    text = models.TextField()

    class Meta:
        # Every search reads the whole pending list, so it is kept short (in KB).
        indexes = [GinIndex(fields=["terms"], name="passage_terms", gin_pending_list_limit=512)]

    def __str__(self) -> str:
        """Where it is from."""
        page = f"{self.document.page_noun} {self.page}" if self.page else ""
        return ", ".join(filter(None, [self.document.name, page, self.heading]))


class Embedding(models.Model):
    """The `vectors` module adds the columns that need pgvector, and writes the rows."""

    passage = models.OneToOneField(Passage, models.CASCADE, primary_key=True, related_name="+")
    base = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Embedding of passage {self.pk}"


class Upload(models.Model):
    """A file from the console, until it has become a document."""

    class State(models.TextChoices):
        WAITING = "waiting", "Waiting"
        READING = "reading", "Reading"
        INDEXING = "indexing", "Indexing"
        TAKEN = "taken", "Name in use"
        REFUSED = "refused", "Not added"

    ENDED = (State.TAKEN, State.REFUSED)

    id = id_field("upl")
    base = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="uploads")
    name = models.TextField()
    content = models.BinaryField()
    size = models.PositiveIntegerField()
    replace = models.BooleanField(default=False)
    sender = models.JSONField(help_text="The fields of an `Actor`, for the audit entry.")
    state = models.CharField(max_length=8, choices=State, default=State.WAITING)
    cause = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class Term(models.Model):
    """How many passages have a term. PostgreSQL's own ranking doesn't know rare from common."""

    pk = models.CompositePrimaryKey("base", "text")
    base = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="+", db_index=False)
    text = models.TextField(db_collation="C")
    passage_count = models.IntegerField()

    def __str__(self) -> str:
        return self.text
