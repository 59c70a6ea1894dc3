from decimal import Decimal
from math import floor

from django import template

from executions.content import as_text
from executions.experiments.models import ExperimentCheckType
from executions.experiments.pages.plot import PER_CASES
from executions.templatetags.work import UNKNOWN

register = template.Library()
register.filter("text", as_text)


@register.filter
def percent(rate: float | None) -> str:
    """Rounded down, so that 100% means all."""
    return UNKNOWN if rate is None else f"{floor(round(rate * 100, 6))}%"


@register.filter
def per_thousand(cost: Decimal | None) -> Decimal | None:
    return None if cost is None else cost * PER_CASES


@register.filter
def check_label(type: str) -> str:
    return ExperimentCheckType(type).label
