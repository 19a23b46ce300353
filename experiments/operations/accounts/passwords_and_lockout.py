import logging
import threading
from typing import NamedTuple

from django.conf import settings
from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core.mail import send_mail
from django.db import transaction
from django.urls import reverse

from experiments.operations.accounts.lookup_and_log import log_event, user_named, username_key
from experiments.operations.rate_limits import Limit, count_attempt, take_back
from experiments.operations.refusals import Invalid, NotFound

logger = logging.getLogger(__name__)
LINK_DAYS = settings.PASSWORD_RESET_TIMEOUT // 86400
EMAIL = """\
Someone asked for a new password for the account "{user}" at {site}.

Choose one here. The link works once, for {days} days:

{link}

If that was not you, do nothing. Your password stays as it is.
"""


class Visitor(NamedTuple):
    address: str
    browser: str = ""
    """Identifies a browser that has been signed in to this account before."""


def _limits(name: str, visitor: Visitor) -> list[Limit]:
    """A browser that the account knows has its own limit, so no stranger can use up its attempts."""
    if visitor.browser:
        return [Limit(5, ("browser", name, visitor.browser))]
    return [
        Limit(5, ("name and address", name, visitor.address)),
        Limit(20, ("name", name)),
        Limit(50, ("address", visitor.address)),
    ]


def check_password(username: str, password: str, visitor: Visitor) -> User:
    """Return the user. An unknown name is refused like a wrong password, to hide which names exist."""
    limits, account = _limits(username_key(username), visitor), user_named(username)
    attempt = count_attempt(limits)
    if user := authenticate(username=account.username if account else username, password=password):
        take_back(attempt)
        return user
    if any(limit.is_reached() for limit in limits):
        log_event(f"Locked out sign-ins as {account or 'an unknown name'}, after too many wrong passwords.")
    raise Invalid("wrong_password", "That username and password do not match an account.")


def set_password(user: User, password: str) -> None:
    """Set the password. This signs out every browser, and ends every password link and API token."""
    user.set_password(password)
    user.save(update_fields=["password"])
    log_event(f"Set a new password for {user}.", user.username)


def password_link(user: User, by: str = "") -> str:
    log_event(f"Made a password link for {user}.", by)
    return _link(user)


def _link(user: User) -> str:
    token = default_token_generator.make_token(user)
    return settings.FLORP_URL + reverse("admin:new-password", args=[user.pk, token])


def holder_of_link(user_id: int, token: str) -> User:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if user is None or not default_token_generator.check_token(user, token):
        raise NotFound(f"A password link works once, for {LINK_DAYS} days.")
    return user


@transaction.atomic
def use_link(user_id: int, token: str, password: str) -> User:
    User.objects.select_for_update().filter(pk=user_id).first()
    user = holder_of_link(user_id, token)
    set_password(user, password)
    return user


def email_links(email: str, visitor: Visitor) -> None:
    """Email a password link to each account with this address, without revealing whether there is one."""
    count_attempt([Limit(3, ("email", username_key(email))), Limit(10, ("emails for", visitor.address))])
    for user in User.objects.filter(email__iexact=email, is_active=True):
        log_event(f"Was asked to email a password link to {user}.")
        text = EMAIL.format(user=user, site=settings.FLORP_URL, days=LINK_DAYS, link=_link(user))
        # A delay from waiting for the mail server would reveal that the address is known.
        threading.Thread(target=_send, args=(user.email, text)).start()


def _send(address: str, text: str) -> None:
    try:
        send_mail("Choose a new password for Florp", text, None, [address])
    except (OSError, ValueError) as error:
        logger.error("A password link could not be emailed: %r. Check EMAIL_URL and EMAIL_FROM.", error)
