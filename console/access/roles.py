"""What each role may do. Pages, API routes and templates all ask this table."""

from enum import StrEnum, auto

from django.db import models


class Role(models.TextChoices):
    OWNER = "owner"
    EDITOR = "editor"
    SUPPORT = "support"
    AUDITOR = "auditor"
    SERVICE = "service"


MEMBER_ROLES = [role for role in Role if role != Role.SERVICE]


class Permission(StrEnum):
    READ = auto()
    READ_RESOURCES = auto()
    READ_MEMORY = auto()
    EDIT = auto()
    START_WORK = auto()
    RUN_DRAFTS = auto()
    SEE_WORK = auto()
    HANDLE_WORK = auto()
    HANDLE_USERS = auto()
    AUDIT = auto()
    ADMINISTER = auto()


GRANTS: dict[Permission, tuple[str, set[Role]]] = {
    Permission.READ: ("read agents and profiles", set(Role)),
    Permission.READ_RESOURCES: ("read resources", set(MEMBER_ROLES)),
    Permission.READ_MEMORY: ("read memory files", {Role.OWNER, Role.EDITOR, Role.SUPPORT}),
    Permission.EDIT: ("change agents, profiles or resources", {Role.OWNER, Role.EDITOR}),
    Permission.START_WORK: ("start work", {Role.OWNER, Role.EDITOR, Role.SERVICE}),
    Permission.RUN_DRAFTS: ("run drafts", {Role.OWNER, Role.EDITOR}),
    Permission.SEE_WORK: ("see executions", set(Role)),
    Permission.HANDLE_WORK: ("see or handle the content of work", set(Role) - {Role.AUDITOR}),
    Permission.HANDLE_USERS: ("export or erase a user", {Role.OWNER, Role.EDITOR, Role.SUPPORT}),
    Permission.AUDIT: ("read the audit log", {Role.OWNER, Role.AUDITOR}),
    Permission.ADMINISTER: ("administer the project", {Role.OWNER}),
}


def roles_with(permission: Permission) -> set[Role]:
    return GRANTS[permission][1]
