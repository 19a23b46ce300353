"""Adding, changing and deleting accounts. Studies and logs outlast them."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import Permission, User
from django.db import transaction

from experiments.models.draft import Draft
from experiments.models.study import Study
from experiments.models.team import Role
from experiments.operations.accounts.lookup_and_log import log_event
from experiments.operations.accounts.teams import is_last_owner, set_role
from experiments.operations.refusals import Forbidden, Refusal
from experiments.operations.study_lock_and_log import locked

WHEN_OFF_AND_ON = {
    "is_staff": ("Stopped {} from creating studies.", "Let {} create studies."),
    "is_superuser": ("Made {} no longer a superuser.", "Made {} a superuser."),
    "is_active": ("Switched off the account {}.", "Switched on the account {}."),
}
PERMISSIONS = {
    "may_pay": ("send_payment", "Stopped {} from sending payments.", "Let {} send payments."),
    "may_use_endpoints": ("use_endpoints", "Stopped {} from using endpoints.", "Let {} use endpoints."),
}
"""The permissions to spend the server's money: Django's codename, and the log's words for off and on."""


@transaction.atomic
def add_user(username: str, fields: Mapping[str, Any], by: User) -> User:
    """Create an account with no password. The user chooses one through a link."""
    user = User.objects.create_user(username)
    log_event(f"Made the account {user}.", by.username)
    change_user(user, fields, by)
    return user


def set_email(user: User, email: str, by: User) -> None:
    if email != user.email:
        log_event(
            f"Changed the email of {user} from {user.email or 'none'} to {email or 'none'}.", by.username
        )
        user.email = email
        user.save(update_fields=["email"])


@transaction.atomic
def change_user(user: User, fields: Mapping[str, Any], by: User) -> None:
    """Change an account. If `by` switches it off, `by` becomes owner of the studies that it owned alone."""
    _confirm_superuser(by)
    flags = {
        name: fields[name] for name in WHEN_OFF_AND_ON if fields.get(name) not in (None, getattr(user, name))
    }
    if user == by and flags.keys() - {"is_staff"}:
        raise Refusal("own_account", "Only another superuser can take these rights from you.")
    if flags.get("is_active") is False:
        _take_over(user, by)
    for name, value in flags.items():
        setattr(user, name, value)
        off, on = WHEN_OFF_AND_ON[name]
        log_event((on if value else off).format(user), by.username)
    user.save(update_fields=list(flags))
    set_email(user, fields.get("email", user.email), by)
    for name, had in permissions_of(user).items():
        if fields.get(name) not in (None, had):
            codename, stopped, allowed = PERMISSIONS[name]
            permission = Permission.objects.get(codename=codename)
            (user.user_permissions.remove if had else user.user_permissions.add)(permission)
            log_event((stopped if had else allowed).format(user), by.username)


def permissions_of(user: User) -> dict[str, bool]:
    granted = set(user.user_permissions.values_list("codename", flat=True))
    return {name: codename in granted for name, (codename, *_) in PERMISSIONS.items()}


@transaction.atomic
def delete_user(user: User, by: User) -> None:
    _confirm_superuser(by)
    if user == by:
        raise Refusal("own_account", "Only another superuser can delete your account.")
    _take_over(user, by)
    for study in Study.objects.filter(memberships__user=user):
        set_role(study, user, None, by)
    Draft.objects.filter(creator=user, study__isnull=False).update(creator=None)
    log_event(f"Deleted the account {user}.", by.username)
    user.delete()


def owned_alone(user: User) -> list[Study]:
    owned = Study.objects.filter(memberships__user=user, memberships__role=Role.OWNER).order_by("pk")
    return [study for study in owned if is_last_owner(study, user)]


def _take_over(user: User, by: User) -> None:
    for study in Study.objects.filter(memberships__user=user).order_by("pk"):
        with locked(study):
            if is_last_owner(study, user):
                set_role(study, by, Role.OWNER, by)


def _confirm_superuser(user: User) -> None:
    """Check under a lock, so that two superusers cannot remove each other at the same moment."""
    superusers = User.objects.filter(is_superuser=True, is_active=True).order_by("pk")
    if user not in superusers.select_for_update(no_key=True):
        raise Forbidden("Only a superuser can change accounts.")
