"""The one way from a user to a study, shared by the admin and the API."""

from enum import Enum
from typing import Any

from django.db.models import QuerySet

from experiments.models.study import Study
from experiments.models.team import Membership, Role
from experiments.operations.refusals import Forbidden, NotFound


class Right(Enum):
    SEE = "see that this study exists"
    READ = "read this study's data"
    ANALYSE = "run this study's analyses"
    EDIT = "change this study"
    IDENTIFY = "see who took part in this study"
    MANAGE = "manage this study's team or payments"


RIGHTS = {
    Role.OWNER: frozenset(Right),
    Role.EDITOR: frozenset(Right) - {Right.MANAGE},
    Role.ANALYST: frozenset({Right.SEE, Right.READ, Right.ANALYSE}),
    Role.ANNOTATOR: frozenset({Right.SEE}),
}


def studies_for(user: Any, right: Right) -> QuerySet[Study]:
    if not user.is_active:
        return Study.objects.none()
    if user.is_superuser:
        return Study.objects.all()
    roles = [role for role, rights in RIGHTS.items() if right in rights]
    return Study.objects.filter(memberships__user=user, memberships__role__in=roles)


def rights_of(user: Any, study: Study) -> frozenset[Right]:
    if not user.is_active:
        return frozenset()
    if user.is_superuser:
        return frozenset(Right)
    role = Membership.objects.filter(study=study, user=user).values_list("role", flat=True).first()
    return RIGHTS[Role(role)] if role else frozenset()


def reach(user: Any, right: Right, **lookup: Any) -> Study:
    """Find a study by `slug`, or by a row such as `jobs=7`, and check the right. Outsiders get NotFound."""
    study = studies_for(user, Right.SEE).filter(**lookup).first()
    if study is None:
        raise NotFound("There is no such study, or you are not on its team.")
    if right not in rights_of(user, study):
        raise Forbidden(f"Your role does not let you {right.value}. Ask its owner for another.")
    return study


def may_create_studies(user: Any) -> bool:
    return bool(user.is_active and (user.is_staff or user.is_superuser))
