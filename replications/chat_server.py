"""A server on this machine that speaks OpenAI's chat protocol, and misbehaves to order."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

KEY = "sk-test-0123456789abcdef"
HANG_UP = "hang up"
Response = tuple[int, Any, dict[str, Any]]
"""A status, a body as JSON or bytes, and headers."""


def completion(
    text: str | None,
    finish: str = "stop",
    *,
    alternatives: dict[str, float] | None = None,
    refusal: str | None = None,
    fingerprint: str = "fp_1",
) -> Response:
    """`alternatives` are the first token's, beginning with the one that was written."""
    logprobs = None
    if alternatives:
        top = [{"token": token, "logprob": score, "bytes": None} for token, score in alternatives.items()]
        logprobs = {"content": [{**top[0], "top_logprobs": top}]}
    message = {"role": "assistant", "content": text, "refusal": refusal}
    choice = {"index": 0, "message": message, "finish_reason": finish, "logprobs": logprobs}
    return 200, {"model": "talker-2026", "system_fingerprint": fingerprint, "choices": [choice]}, {}


def error(status: int, message: str = "", headers: dict[str, Any] | None = None, **fields: str) -> Response:
    return status, {"error": {"message": message, **fields}}, headers or {}


QUOTA = error(429, "You exceeded your current quota.", type="insufficient_quota", code="insufficient_quota")


class ChatServer:
    """It replies with its `script`, and then as `usual`: a Response, a text, or a function of the body."""

    def __init__(self) -> None:
        self.script: list[Any] = []
        self.usual: Any = "1"
        self.requests: list[dict[str, Any]] = []
        self.times: list[float] = []
        chat, self._lock = self, threading.Lock()

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                with suppress(ConnectionError):
                    chat._handle(self)

            def log_message(self, *arguments: Any) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.env = {
            "FLORP_ENDPOINT_LAB_URL": f"http://127.0.0.1:{self._server.server_port}/v1",
            "FLORP_ENDPOINT_LAB_KEY": KEY,
            "FLORP_ENDPOINT_LAB_AT_ONCE": "1",
        }
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    @property
    def questions(self) -> list[str]:
        return [body["messages"][-1]["content"] for body in self.requests]

    def _handle(self, request: BaseHTTPRequestHandler) -> None:
        body = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        with self._lock:
            self.requests.append(body)
            self.times.append(time.monotonic())
            reply = self.script.pop(0) if self.script else self.usual
        reply = reply(body) if callable(reply) else reply
        if reply == HANG_UP:
            return
        if request.path != "/v1/chat/completions":
            reply = error(404, "No such route")
        elif (sent := request.headers["Authorization"]) != f"Bearer {KEY}":
            reply = error(401, f"Incorrect API key provided: {sent}", code="invalid_api_key")
        status, content, headers = completion(reply) if isinstance(reply, str) else reply
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        request.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            request.send_header(name, str(value))
        request.end_headers()
        request.wfile.write(content)
