from console.access.roles import Permission
from console.api.routing import ApiRequest, Key, ProjectRouter
from executions.policy.actions import ProjectPolicy, set_policy
from executions.policy.rules import policy_of

router = ProjectRouter(tags=["Policy"])


@router.get("/policy", auth=Key(Permission.READ_RESOURCES), response=ProjectPolicy)
def get_policy(request: ApiRequest) -> ProjectPolicy:
    return ProjectPolicy.of(policy_of(request.auth.project.id))


@router.put("/policy", auth=Key(Permission.ADMINISTER), response=ProjectPolicy)
def replace_policy(request: ApiRequest, body: ProjectPolicy) -> ProjectPolicy:
    """Replaces the whole policy: an omitted field goes back to no limit."""
    return ProjectPolicy.of(set_policy(actor=request.auth, write=body))
