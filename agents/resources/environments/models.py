from typing import Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q, QuerySet

from agents.resources.base import Resource
from console.access.models import Project
from console.fields import OrderedJSONField
from console.ids import id_field


class Environment(Resource):
    kind = "environment"
    icon = "globe"

    id = id_field("env")
    is_base = models.BooleanField(default=False)
    allowed_hosts = ArrayField(
        models.TextField(), null=True, help_text="Null: whatever the outbound guard allows."
    )
    variables = OrderedJSONField(default=dict)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project"], condition=Q(is_base=True), name="environment_one_base"
            )
        ]

    @classmethod
    def in_project(cls, project: Project) -> QuerySet[Self]:
        """The base environment is what choosing none means, so no list or reference has it."""
        return super().in_project(project).filter(is_base=False)
