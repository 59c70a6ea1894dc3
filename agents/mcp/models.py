from urllib.parse import urlencode

from django.db import models
from django.utils import timezone

from agents.models import Agent
from console.access.models import Project
from console.db.fields import OrderedJSONField
from console.db.ids import id_field


class SignIn(models.Model):
    """What may be shown of an OAuth sign-in. Its client and tokens are sealed under its id."""

    id = id_field("signin")
    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    holder = models.CharField(max_length=64, db_index=True, help_text="An agent or a resource.")
    server = models.CharField(max_length=64, blank=True, help_text="Its name in an agent.")
    url = models.TextField(help_text="The only one that gets its tokens.")
    grant = models.CharField(max_length=32)
    issuer = models.TextField(blank=True)
    client_id = models.TextField(blank=True)
    scope = models.TextField(blank=True, help_text="To ask for, in place of the server's advice.")
    granted_scope = models.TextField(blank=True)
    wanted_scope = models.TextField(blank=True, help_text="What the server has asked for since.")
    connected_by = models.TextField(blank=True)
    connected_at = models.DateTimeField(null=True, blank=True)
    ends_at = models.DateTimeField(null=True, blank=True)
    trouble = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.url

    @property
    def problem(self) -> str:
        """Why somebody must connect it, if they must."""
        if self.connected_at is None:
            return "Nobody has signed in."
        if self.ends_at and self.ends_at <= timezone.now():
            return "The sign-in has expired."
        return self.trouble

    @property
    def needed_scopes(self) -> list[str]:
        """For the next sign-in, so that no tool loses the access that it has or asked for."""
        return list(dict.fromkeys(f"{self.granted_scope} {self.wanted_scope}".split()))

    @property
    def query(self) -> str:
        """Tells it from its holder's others, in a page's address."""
        return "?" + urlencode({"server": self.server, "url": self.url})

    @property
    def status(self) -> str:
        return "authorization_required" if self.problem else "connected"


class ToolListing(models.Model):
    """What an agent's server said of the tools that it was offered, each by its name."""

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="tool_listings")
    server = models.CharField(max_length=64)
    url = models.TextField()
    digest = models.CharField(max_length=64, help_text="Of the latest listing.")
    known = OrderedJSONField(default=dict, help_text="As first seen, or as last reviewed.")
    known_before = models.JSONField(default=list, help_text="Digests of what reviews replaced.")
    changed = OrderedJSONField(default=dict)
    changed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["agent"], condition=~models.Q(changed_at=None), name="listing_has_changed"
            )
        ]

    def __str__(self) -> str:
        return self.server
