from django.contrib.auth.models import User
from django.db.models import QuerySet

from experiments.models.study import Study
from experiments.models.team import Membership, Role
from experiments.operations.access import may_create_studies
from experiments.operations.accounts.lookup_and_log import log_event
from experiments.operations.annotators import revoke
from experiments.operations.refusals import NotFound, Refusal
from experiments.operations.study_lock_and_log import locked, log_change


def members_of(study: Study) -> QuerySet[Membership]:
    return study.memberships.select_related("user").order_by("user__username")


def find_member(study: Study, member_id: int) -> Membership:
    if member := members_of(study).filter(pk=member_id).first():
        return member
    raise NotFound("That person is not on this study's team.")


def is_last_owner(study: Study, user: User) -> bool:
    """Whether the user is an owner and no other owner's account is active."""
    owners = study.memberships.filter(role=Role.OWNER)
    return owners.filter(user=user).exists() and not owners.filter(user__is_active=True).exclude(user=user)


def set_role(study: Study, user: User, role: Role | None, by: User | None = None) -> None:
    """Add someone or change their role. With no role, remove them. `by` is None for the command line."""
    with locked(study):
        theirs = study.memberships.filter(user=user)
        before = theirs.values_list("role", flat=True).first()
        if role == before:
            return
        if is_last_owner(study, user):
            raise Refusal("last_owner", f"{user} is the only owner. Make someone else an owner first.")
        if role is None:
            theirs.delete()
            for name in study.annotators.filter(user=user).values_list("name", flat=True):
                revoke(study, name, by.username if by else "")
            change = f"Removed {user}, who was an {before}, from the team."
        else:
            Membership.objects.update_or_create(study=study, user=user, defaults={"role": role})
            change = f"Changed {user} from {before} to {role}." if before else f"Added {user} as {role}."
        log_change(study, change, by.username if by else "")
        if before == Role.OWNER:
            study.invitations.filter(inviter=user).delete()
        if role in (Role.OWNER, Role.EDITOR):
            _let_create_studies(user, by)


def _let_create_studies(user: User, by: User | None) -> None:
    """Let the user create studies, unless `by` lacks that right."""
    if not user.is_staff and (by is None or may_create_studies(by)):
        user.is_staff = True
        user.save(update_fields=["is_staff"])
        log_event(f"Let {user} create studies, as an owner or editor of one.", by.username if by else "")
