from django.contrib.postgres.fields import ArrayField
from django.db import models

from console.access.models import Project


class Policy(models.Model):
    """A project without a row has no restrictions. Null means no limit."""

    project = models.OneToOneField(Project, models.PROTECT, primary_key=True, related_name="+")
    paused = models.BooleanField(default=False)
    allowed_models = ArrayField(models.TextField(), null=True)
    monthly_budget_usd = models.FloatField(null=True)
    content_retention_days = models.PositiveIntegerField(null=True)

    def __str__(self) -> str:
        return "Project policy"

    def allows(self, model: str) -> bool:
        wildcard = f"{model.partition('/')[0]}/*"
        return self.allowed_models is None or bool({model, wildcard} & set(self.allowed_models))


class Spend(models.Model):
    """A running total, so that checking the budget doesn't add up a month of executions.

    A month has as many rows as there were writers at once, so that no worker waits for another.
    """

    project = models.ForeignKey(Project, models.PROTECT, related_name="+", db_index=False)
    month = models.DateField()
    usd = models.DecimalField(max_digits=30, decimal_places=10)

    class Meta:
        indexes = [models.Index(fields=["project", "month"], name="spend_by_month")]

    def __str__(self) -> str:
        return f"{self.month:%B %Y}"
