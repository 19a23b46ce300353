"""Refuses API addresses with a NUL character, which PostgreSQL can neither store nor look up."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase, JsonResponse

View = Callable[[HttpRequest], HttpResponseBase]


def refuse_nul(respond: View) -> View:
    def without_nul(request: HttpRequest) -> HttpResponseBase:
        path, query = request.path_info, request.META.get("QUERY_STRING", "")
        if path.startswith("/api/") and ("\0" in path or "%00" in query):
            detail = "An address cannot hold a NUL character."
            return JsonResponse({"detail": detail, "code": "invalid"}, status=400)
        return respond(request)

    return without_nul
