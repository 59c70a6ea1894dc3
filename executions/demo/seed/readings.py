"""Support has looked into some complaints, so that the access log shows something."""

from dataclasses import replace

from executions.demo.sample import Sample
from executions.models import Rating
from executions.models.readings import log_work


def seed(sample: Sample) -> None:
    disliked = sample.project.executions.filter(feedback__rating=Rating.DOWN).order_by("-id")
    # What the system itself reads isn't logged.
    log_work(replace(sample.lead, kind="member", id="sample-lead"), list(disliked[:5]))
