"""Translating between ASGI, which the server speaks, and WSGI, which Django speaks."""

import json
import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote_to_bytes

Event = dict[str, Any]
Receive = Callable[[], Awaitable[Event]]
Send = Callable[[Event], Awaitable[None]]
SILENT_SECONDS = 60.0
"""How long a client may send or read nothing."""


@dataclass
class Reply:
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes = b""
    stream: Any = None
    """A streaming response that has yet to be read and closed."""

    async def send_head(self, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status, "headers": self.headers})

    async def send_whole(self, send: Send) -> None:
        await self.send_head(send)
        await send({"type": "http.response.body", "body": self.body})


def refusal(status: int, code: str, detail: str, location: str = "") -> Reply:
    headers = [(b"content-type", b"application/json"), (b"connection", b"close")]
    if location:
        headers.append((b"location", location.encode()))
    return Reply(status, headers, json.dumps({"detail": detail, "code": code}).encode())


def reply_of(application: Callable[..., Any], environ: Event, may_stream: bool) -> Reply:
    """Call a WSGI application. This blocks, so it belongs in a thread."""
    reply = Reply(500, [])

    def start_response(status: str, headers: list[tuple[str, str]]) -> None:
        reply.status = int(status[:3])
        reply.headers = [(name.encode("latin-1"), value.strip().encode("latin-1")) for name, value in headers]

    response = application(environ, start_response)
    if may_stream and response.streaming and environ["REQUEST_METHOD"] != "HEAD":
        reply.stream = response
        return reply
    try:
        reply.body = b"" if environ["REQUEST_METHOD"] == "HEAD" else b"".join(response)
    finally:
        response.close()
    return reply


def environ_of(scope: Event) -> Event:
    host, port = scope.get("server") or ("localhost", 80)
    environ = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": (scope.get("client") or [""])[0],
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.errors": sys.stderr,
    }
    for raw_name, raw_value in scope["headers"]:
        # WSGI spells - and _ alike, so a header with _ could pass for one that the proxy sets.
        if b"_" in raw_name:
            continue
        name, value = raw_name.decode("latin-1").upper().replace("-", "_"), raw_value.decode("latin-1")
        key = name if name in ("CONTENT_LENGTH", "CONTENT_TYPE") else f"HTTP_{name}"
        separator = "; " if name == "COOKIE" else ","
        environ[key] = f"{environ[key]}{separator}{value}" if key in environ else value
    return environ
