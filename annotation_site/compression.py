"""Compressing pages, scripts and tables, but not what is packed already."""

import re

from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware

_TEXT = re.compile(r"text/|application/(json|x-ndjson)|image/svg")


class CompressText(GZipMiddleware):
    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if response.status_code != 200 or not _TEXT.match(response.get("Content-Type", "")):
            return response
        return super().process_response(request, response)
