"""Taking a participant's answers past the middleware that only researchers' pages need."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from django.urls import resolve

View = Callable[[HttpRequest], HttpResponseBase]


def skip_sessions_for_answers(respond: View) -> View:
    """These routes use no cookie, since the token in the address is their only credential."""

    def with_shortcut(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith("/api/v1/participations/"):
            return respond(request)
        # This refuses a host that is not allowed.
        request.get_host()
        request.resolver_match = match = resolve(request.path_info)
        return match.func(request, **match.kwargs)

    return with_shortcut
