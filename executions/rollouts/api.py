from ninja import Status

from agents.labels.actions import rollouts
from agents.labels.api import EDIT, LABEL, READ
from agents.labels.models import LabelRequest, Rollout
from agents.labels.queries import latest_rollout
from agents.labels.shapes import LabelChangeRequest, LabelRequestResponse, RolloutRequest
from agents.queries import get_agent
from console.api.routing import ApiRequest, ProjectRouter
from executions.rollouts.shapes import RolloutResponse

router = ProjectRouter(tags=["Labels"])
PATH = f"{LABEL}/rollout"
DONE_OR_ASKED = {200: RolloutResponse, 202: LabelRequestResponse}

Answer = Status[RolloutResponse | LabelRequest]


def _answer(request: ApiRequest, outcome: Rollout | LabelRequest) -> Answer:
    if isinstance(outcome, LabelRequest):
        return Status(202, outcome)
    return Status(200, RolloutResponse.of(outcome, request.auth))


@router.put(PATH, auth=EDIT, response=DONE_OR_ASKED)
def set_rollout(request: ApiRequest, agent_id: str, label: str, body: RolloutRequest) -> Answer:
    """Starts one, or changes its plan. On a protected label the answer is 202 with a request."""
    outcome = rollouts.roll_out(actor=request.auth, agent_id=agent_id, name=label, write=body)
    return _answer(request, outcome)


@router.get(PATH, auth=READ, response=RolloutResponse)
def get_rollout(request: ApiRequest, agent_id: str, label: str) -> RolloutResponse:
    """The label's latest, also once it has ended."""
    rollout = latest_rollout(get_agent(request.auth.project, agent_id), label)
    return RolloutResponse.of(rollout, request.auth)


@router.delete(PATH, auth=EDIT, response=RolloutResponse)
def abort_rollout(
    request: ApiRequest, agent_id: str, label: str, body: LabelChangeRequest | None = None
) -> RolloutResponse:
    """New work goes back to the label's version at once, also on a protected label."""
    write = body or LabelChangeRequest()
    rollout = rollouts.abort(actor=request.auth, agent_id=agent_id, name=label, write=write)
    return RolloutResponse.of(rollout, request.auth)


@router.post(f"{PATH}/complete", auth=EDIT, response=DONE_OR_ASKED)
def complete_rollout(
    request: ApiRequest, agent_id: str, label: str, body: LabelChangeRequest | None = None
) -> Answer:
    """Moves the label to the candidate. If it is protected, an editor's call is a request."""
    write = body or LabelChangeRequest()
    outcome = rollouts.complete(actor=request.auth, agent_id=agent_id, name=label, write=write)
    return _answer(request, outcome)
