"""The link that makes a new server's first superuser. Only whoever sets the server up sees it."""

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.crypto import constant_time_compare, salted_hmac

from experiments.operations.accounts.lookup_and_log import log_event
from experiments.operations.refusals import NotFound


def needs_first_account() -> bool:
    """Whether no superuser has a password. The demo's superuser has none."""
    superusers = User.objects.filter(is_superuser=True)
    return not superusers.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()


def _secret() -> str:
    """A cloud-init file brings its own, so that its author need not sign in to the machine."""
    own = salted_hmac("florp.first-account", "", algorithm="sha256").hexdigest()[:32]
    return settings.FLORP_FIRST_LINK or own


def first_account_path() -> str:
    # `reverse` would import every page into the process that only watches the workers.
    return f"/admin/first-account/{_secret()}/"


def check_first_link(secret: str) -> None:
    if not (constant_time_compare(secret, _secret()) and needs_first_account()):
        raise NotFound("The link for a server’s first account works until that account is made.")


@transaction.atomic
def make_first_account(secret: str, unsaved: User) -> None:
    check_first_link(secret)
    unsaved.is_staff = unsaved.is_superuser = True
    unsaved.save()
    log_event(f"Made the first account, {unsaved}, a superuser.", unsaved.username)
