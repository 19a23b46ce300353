import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from experiments.models.api_token import ApiToken
from experiments.operations.accounts.lookup_and_log import find_user, log_event
from experiments.operations.refusals import NotFound
from experiments.spec.build.fingerprints import digest

# Noting use only this often keeps a busy script from writing to the database with every request.
USE_NOTED_EVERY = timedelta(minutes=1)


def issue_token(username: str, name: str = "Command line", by: str = "") -> str:
    """Return a new token, which cannot be shown again. Earlier tokens stay valid."""
    user, token = find_user(username), secrets.token_hex(20)
    ApiToken.objects.create(user=user, name=name, digest=digest(token))
    log_event(f"Made the API token “{name}” for {user}.", by)
    return token


def user_with(token: str) -> User | None:
    found = ApiToken.objects.filter(digest=digest(token), user__is_active=True).select_related("user").first()
    if found is None:
        return None
    now = timezone.now()
    if found.last_used_at is None or found.last_used_at < now - USE_NOTED_EVERY:
        ApiToken.objects.filter(pk=found.pk).update(last_used_at=now)
    return found.user


class EndTokensOnNewPassword:
    """Revokes API tokens. It is a validator only because Django tells validators of every new password."""

    def validate(self, password: str, user: User | None = None) -> None:
        pass

    def get_help_text(self) -> str:
        return "A new password ends your API tokens."

    def password_changed(self, password: str, user: User) -> None:
        for token_id in user.api_tokens.values_list("pk", flat=True):
            revoke_token(user, token_id, user.username)


def revoke_token(user: User, token_id: int, by: str) -> None:
    token = user.api_tokens.filter(pk=token_id).first()
    if token is None:
        raise NotFound("There is no such token. It may have been revoked already.")
    token.delete()
    log_event(f"Revoked the API token “{token}” of {user}.", by)
