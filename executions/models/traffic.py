from django.db import models

from agents.labels.names import MAX_LABEL_LENGTH


class Traffic(models.TextChoices):
    """A trial is Try it, a draft, an experiment or a judge, with whatever it delegates."""

    LIVE = "live"
    TRIAL = "trial"


def traffic_field() -> "models.CharField[str, str]":
    return models.CharField(
        max_length=5, choices=Traffic, default=Traffic.LIVE, db_default=Traffic.LIVE.value
    )


def label_field() -> "models.CharField[str, str]":
    """The label by which the work was started, or empty."""
    return models.CharField(max_length=MAX_LABEL_LENGTH, blank=True, default="", db_default="")
