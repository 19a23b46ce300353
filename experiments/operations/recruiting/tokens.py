"""Which Prolific token a study uses, and who may spend money with it."""

import base64
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.crypto import salted_hmac

from experiments.models.prepared_sql import prepared
from experiments.models.prolific import ProlificAccount, ProlificToken
from experiments.models.study import Study
from experiments.models.team import Membership, Role

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

PERMISSION = "experiments.send_payment"


def _cipher() -> "Fernet":
    from cryptography.fernet import Fernet

    key = salted_hmac("florp.prolific-token", "", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


def seal(token: str) -> str:
    return _cipher().encrypt(token.encode()).decode()


def unseal(sealed: str) -> str:
    """Return "" if it was sealed under another secret key, as after a move to another server."""
    from cryptography.fernet import InvalidToken

    try:
        return _cipher().decrypt(sealed).decode()
    except InvalidToken:
        return ""


def own_token(user: Any) -> str:
    stored = ProlificToken.objects.filter(user=user).first()
    return unseal(stored.sealed) if stored else ""


def token_of(study: Study) -> str:
    """Return the token or "". A study whose owner's token has gone never falls back on the server's money."""
    for sealed, is_owner in _lent_token(study.pk):
        return unseal(sealed) if sealed and is_owner else ""
    return settings.FLORP_PROLIFIC_TOKEN


@prepared
def _lent_token(study_id: int) -> QuerySet[Any, Any]:
    owners = Membership.objects.filter(study=OuterRef("study"), role=Role.OWNER, user__is_active=True)
    accounts = ProlificAccount.objects.filter(study_id=study_id)
    return accounts.values_list("user__prolific_token__sealed", Exists(owners.filter(user=OuterRef("user"))))


def account_of_study(study: Study) -> ProlificAccount | None:
    return ProlificAccount.objects.filter(study=study).select_related("user").first()


def token_in_words(study: Study) -> str:
    account = account_of_study(study)
    return f"the token of {account.user or 'a former owner'}" if account else "FLORP_PROLIFIC_TOKEN"


def may_spend(user: Any, study: Study | None) -> bool:
    """One's own token needs no permission. `study` is None for one that the user is creating."""
    if study is None:
        return bool(own_token(user) or user.has_perm(PERMISSION))
    if account := account_of_study(study):
        return bool(user.is_superuser or account.user == user)
    return bool(user.has_perm(PERMISSION))
