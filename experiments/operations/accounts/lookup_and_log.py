import unicodedata

from django.contrib.auth.models import User

from analysis.errors import suggestion
from experiments.models.account import AccountEvent
from experiments.operations.refusals import NotFound


def log_event(description: str, by: str = "") -> None:
    AccountEvent.objects.create(description=description, by=by)


def username_key(username: str) -> str:
    """Normalise a name's case, Unicode form and outer spaces."""
    return unicodedata.normalize("NFKC", username).casefold().strip()


def user_named(username: str) -> User | None:
    """Find a user, ignoring case. Among names that differ only in case, an exact match wins."""
    wanted = username_key(username)
    alike = [name for name in User.objects.values_list("username", flat=True) if username_key(name) == wanted]
    return User.objects.filter(username=username if username in alike else min(alike, default="")).first()


def find_user(username: str) -> User:
    """Find an active user, or suggest names. Only for the command line, which may see every name."""
    user = user_named(username)
    if user is None:
        names = list(User.objects.filter(is_active=True).values_list("username", flat=True))
        hint = suggestion(username, names) if names else "`florp serve` prints a link that makes the first."
        raise NotFound(f"There is no user '{username}'. {hint}")
    if not user.is_active:
        raise NotFound(f"The account '{user}' is switched off. A superuser can switch it on under Users.")
    return user
