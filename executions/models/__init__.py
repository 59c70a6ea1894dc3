from executions.models.briefing import Briefing
from executions.models.content import Content, Event
from executions.models.execution import Execution, Rating, Retention, Status
from executions.models.feedback import Feedback
from executions.models.file import File
from executions.models.gate import Gate
from executions.models.session import Session
from executions.models.step import Confirmation, Step
from executions.models.traffic import Traffic
from executions.models.words import Words

__all__ = [
    "Briefing",
    "Confirmation",
    "Content",
    "Event",
    "Execution",
    "Feedback",
    "File",
    "Gate",
    "Rating",
    "Retention",
    "Session",
    "Status",
    "Step",
    "Traffic",
    "Words",
]
