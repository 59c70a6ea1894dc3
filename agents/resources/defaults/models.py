from django.db import models

from console.access.models import Project


class AccountDefaults(models.Model):
    project = models.OneToOneField(Project, models.PROTECT, primary_key=True, related_name="+")
    value = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Defaults of {self.project}"
