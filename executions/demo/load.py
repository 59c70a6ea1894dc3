"""Loading the sample project: all of it or none, once, through the actions that people use."""

from django.db import transaction

from console.access.actions.members import add_member
from console.access.actions.projects import ensure_project
from console.access.actor import Actor
from console.access.models import Member, Project
from console.access.roles import Role
from console.errors import Conflict
from console.local.demo import choose_demo_address, save_demo_port
from executions.demo.sample import Sample
from executions.demo.seed import (
    claim,
    drafts,
    experiments,
    history,
    order_helper,
    partners,
    profiles,
    readings,
    resources,
    rollout,
    snippets,
    team,
    triggers,
    work,
)
from executions.models.tree import allow_slow_steps

PROJECT_NAME = "Puddlewick Umbrellas"

# In order: each may use what those before it have made.
STEPS = [
    resources.connect,
    order_helper.seed,
    history.seed,
    resources.equip,
    snippets.seed,
    team.seed,
    partners.seed,
    profiles.seed,
    work.start_runs,
    claim.seed,
    work.start_sessions,
    work.request_chat_completion,
    triggers.seed,
    experiments.seed,
    order_helper.request_promotion,
    drafts.seed,
    resources.revise_skill,
    snippets.revise,
    rollout.seed,
    readings.seed,
]


@transaction.atomic
def load_demo() -> Project:
    if project := Project.objects.filter(is_sample=True).first():
        return project
    project = ensure_project(name=PROJECT_NAME, is_sample=True)
    if not project.is_sample:
        raise Conflict("demo.name_taken", f"To load the demo, rename the project {project.name}.")
    address = choose_demo_address()
    sample = Sample(project, address.url)
    _admit_owners(project)
    for step in STEPS:
        allow_slow_steps()
        step(sample)
    save_demo_port(address.port)
    return project


def _admit_owners(project: Project) -> None:
    owners = Member.objects.filter(role=Role.OWNER).select_related("user").distinct("user")
    for owner in owners.order_by("user"):
        add_member(actor=Actor.system(project), user=owner.user, role=Role.OWNER)
