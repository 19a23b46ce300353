"""A content security policy for every reply that has none of its own: nothing inline, and no other host."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

View = Callable[[HttpRequest], HttpResponseBase]
POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)
API_DOCS = "/api/v1/docs"


def content_policy(respond: View) -> View:
    def with_policy(request: HttpRequest) -> HttpResponseBase:
        response = respond(request)
        # Swagger UI styles its elements one by one.
        styles = "; style-src 'self' 'unsafe-inline'" if request.path_info == API_DOCS else ""
        response.setdefault("Content-Security-Policy", POLICY + styles)
        return response

    return with_policy
