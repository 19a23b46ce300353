"""Sending files whose content comes from users."""

import mimetypes
from collections.abc import Iterator

from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from analysis.formats.writers import FORMATS
from experiments.operations.media_store import require_stored
from experiments.spec.credit_token import without_credit_token
from experiments.spec.files.archive import pack, pack_in_pieces
from experiments.spec.files.folder import Files
from experiments.spec.files.media import MediaFiles

# If a browser shows such a file as a page, it runs no script and has no origin.
INERT = "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'"
WORD, LATEX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document", "text/x-tex"
# Python knows these only where the system has a table of media types.
mimetypes.add_type(WORD, ".docx")
mimetypes.add_type(LATEX, ".tex")


def _headers(name: str) -> dict[str, str]:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return {"Content-Disposition": disposition or "attachment", "Content-Security-Policy": INERT}


def file_reply(content: bytes | memoryview | str, name: str) -> HttpResponse:
    media_type = mimetypes.guess_type(name)[0] or "text/plain"
    charset = "; charset=utf-8" if media_type.startswith("text/") else ""
    return HttpResponse(content, media_type + charset, headers=_headers(name))


def zip_reply(pieces: Iterator[bytes], name: str) -> StreamingHttpResponse:
    return StreamingHttpResponse(pieces, "application/zip", headers=_headers(f"{name}.zip"))


def folder_reply(name: str, files: Files, media: MediaFiles) -> HttpResponseBase:
    """A study's folder as a zip, without Sona's credit token. Only media make it too large for memory."""
    files = without_credit_token(files)
    if not media:
        return HttpResponse(pack(name, files), "application/zip", headers=_headers(f"{name}.zip"))
    require_stored(media)
    return zip_reply(pack_in_pieces(name, files, media), name)


def export_reply(pieces: Iterator[bytes], slug: str, format: str) -> StreamingHttpResponse:
    return StreamingHttpResponse(pieces, FORMATS[format].media_type, headers=_headers(f"{slug}.{format}"))
