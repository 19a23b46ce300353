"""Storing a researcher's Prolific token, and connecting studies to it.

Only a token's holder or the command line connects a study. Making someone an owner never lends their token.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from experiments.models.account import AccountEvent
from experiments.models.prolific import ProlificAccount, ProlificDraft, ProlificToken
from experiments.models.study import Study
from experiments.models.team import Role
from experiments.operations.recruiting.people import recruits_on
from experiments.operations.recruiting.polling import start_polling
from experiments.operations.recruiting.prolific_api import check_token
from experiments.operations.recruiting.tokens import PERMISSION, account_of_study, own_token, seal, unseal
from experiments.operations.refusals import Forbidden, Invalid, Refusal
from experiments.operations.study_lock_and_log import locked, log_change


def _owned_by(user: User) -> QuerySet[Study]:
    return Study.objects.filter(memberships__user=user, memberships__role=Role.OWNER).order_by("pk")


def studies_using(user: User) -> QuerySet[Study]:
    return _owned_by(user).filter(prolific_account__user=user)


def store_token(user: User, token: str) -> None:
    if not re.fullmatch(r"[!-~]{1,1000}", token := token.strip().removeprefix("Token ")):
        raise Invalid("invalid", "That is no token. Copy the whole of it from Prolific, and nothing else.")
    check_token(token)
    with transaction.atomic():
        fields = {"sealed": seal(token), "saved_at": timezone.now()}
        ProlificToken.objects.update_or_create(user=user, defaults=fields)
        AccountEvent.objects.create(description=f"Stored a Prolific token for {user}.", by=user.username)
    for study in _owned_by(user):
        connect_if_unconnected(study, user)
        start_polling(study)


def remove_token(user: User) -> None:
    if ProlificToken.objects.filter(user=user).delete()[0]:
        AccountEvent.objects.create(description=f"Removed the Prolific token of {user}.", by=user.username)


def connect_if_unconnected(study: Study, owner: User) -> None:
    """A study that already recruits with the server's token keeps it, as no other account would know it."""
    with locked(study) as study:
        has_begun = recruits_on(study, "prolific").exists() or ProlificDraft.objects.filter(study=study)
        if own_token(owner) and not (
            account_of_study(study) or (settings.FLORP_PROLIFIC_TOKEN and has_begun)
        ):
            use_own_token(study, owner)


def may_use_own_token(study: Study, user: User) -> bool:
    return _owned_by(user).filter(pk=study.pk).exists() and bool(own_token(user))


def use_own_token(study: Study, user: User) -> None:
    with locked(study) as study:
        if not may_use_own_token(study, user):
            raise Refusal(
                "no_token", "Only an owner who has stored a token on their account page can do that."
            )
        ProlificAccount.objects.update_or_create(study=study, defaults={"user": user})
        log_change(study, f"Calls to Prolific now use the token of {user}.", user.username)
        start_polling(study)


def may_use_servers_token(user: User) -> bool:
    return bool(settings.FLORP_PROLIFIC_TOKEN) and user.has_perm(PERMISSION)


def use_servers_token(study: Study, user: User) -> None:
    if not may_use_servers_token(user):
        raise Forbidden("That needs a token on the server, and the permission to send payments with it.")
    with locked(study) as study:
        ProlificAccount.objects.filter(study=study).delete()
        log_change(study, "Calls to Prolific now use the server's token.", user.username)
        start_polling(study)


@contextmanager
def keeping_present_tokens() -> Iterator[None]:
    """Around a restore, so that no token which has since been removed or replaced comes back into use."""
    # A restore can give an id to another person, so the time of joining is part of the key.
    present = set(User.objects.values_list("pk", "date_joined"))
    tokens = {each.user_id: each for each in ProlificToken.objects.all()}
    yield
    # With no account in common, this is a new database, which knows of no removal.
    if in_common := present & set(User.objects.values_list("pk", "date_joined")):
        ProlificToken.objects.all().delete()
    for pk, _ in in_common:
        if token := tokens.get(pk):
            ProlificToken.objects.create(user_id=pk, sealed=token.sealed, saved_at=token.saved_at)


def stored_tokens() -> dict[str, str]:
    """Return each active user's token by their name. It is "" where it cannot be read."""
    rows = ProlificToken.objects.filter(user__is_active=True).order_by("user__username")
    return {name: unseal(sealed) for name, sealed in rows.values_list("user__username", "sealed")}
