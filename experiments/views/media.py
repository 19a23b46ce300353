"""Serves a picture, audio or video by its digest, which tells nothing of its name or condition."""

import re
from collections.abc import Iterator

from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.views.decorators.http import require_safe

from experiments.models.media import StoredMedium
from experiments.operations.media_store import IS_USED, is_stored, open_stored

PIECE = 128 * 2**10
# Opened as a page, an SVG runs no script and has no origin.
SVG_POLICY = "sandbox; default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'"
ONE_RANGE = re.compile(r"bytes=(?:([0-9]{1,30})-([0-9]{0,30})|-([0-9]{1,30}))")


@require_safe
def medium(request: HttpRequest, digest: str) -> HttpResponseBase:
    found = StoredMedium.objects.filter(IS_USED, pk=digest).first()
    if not (found and is_stored(digest, found.size)):
        return HttpResponse(
            "There is no such file.", "text/plain", 404, headers={"Cache-Control": "no-store"}
        )
    tag = f'"{digest}"'
    headers = {
        "ETag": tag,
        "Cache-Control": "public, max-age=31536000, immutable",
        "Accept-Ranges": "bytes",
        "X-Robots-Tag": "noindex",
    }
    if found.content_type == "image/svg+xml":
        headers["Content-Security-Policy"] = SVG_POLICY
    if tag in request.headers.get("If-None-Match", ""):
        return HttpResponse(status=304, headers=headers)
    asked = request.headers.get("Range", "") if request.headers.get("If-Range", tag) == tag else ""
    if (part := _byte_range(asked, found.size)) is None:
        part, status = range(found.size), 200
    elif part:
        headers["Content-Range"], status = f"bytes {part.start}-{part.stop - 1}/{found.size}", 206
    else:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{found.size}"})
    headers["Content-Length"] = str(len(part))
    reply = StreamingHttpResponse if len(part) > PIECE else HttpResponse
    return reply(_pieces(digest, part), found.content_type, status, headers=headers)


def _byte_range(header: str, size: int) -> range | None:
    """Return the bytes that are asked for. Anything but one valid range is ignored, as HTTP allows."""
    if not (match := ONE_RANGE.fullmatch(header)):
        return None
    first, last, at_end = match.groups()
    if at_end:
        return range(max(0, size - int(at_end)), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last or size) + 1, size))


def _pieces(digest: str, part: range) -> Iterator[bytes]:
    """The file is opened for each piece, so that a slow client holds no open file."""
    for start in part[::PIECE]:
        with open_stored(digest) as file:
            file.seek(start)
            piece = file.read(min(PIECE, part.stop - start))
        yield piece
