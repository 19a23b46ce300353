"""Links that sign a researcher in once, with no password."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from experiments.admin.visitors import enter
from experiments.operations.accounts import log_event


class _SignInTokens(PasswordResetTokenGenerator):
    key_salt = "florp.sign-in"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        # Signing in changes `last_login`, which spends the token.
        return f"{user.pk}/{user.password}/{user.last_login}/{timestamp}"


def sign_in_path(user: User) -> str:
    return reverse("sign-in", args=[user.pk, _SignInTokens().make_token(user)])


@require_GET
@never_cache
def sign_in(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if user and _SignInTokens().check_token(user, token):
        log_event(f"Signed in as {user} by a link.", user.username)
        return enter(request, user, "admin:index")
    if not request.user.is_authenticated:
        messages.warning(
            request, "That link has been used or has expired. Run “florp demo” again for a new one."
        )
    return redirect("admin:index")
