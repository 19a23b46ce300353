"""A model behind an OpenAI-compatible chat endpoint. Neither its key nor its address leaves this module."""

import json
import math
import random
import re
import threading
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import httpx
from pydantic import BaseModel, Field, ValidationError

from analysis.errors import FlorpError
from analysis.language_models.prompting.chat import (
    ALTERNATIVES,
    Ending,
    Overloaded,
    Prompt,
    Reply,
    Token,
    label_scores,
)
from analysis.language_models.prompting.endpoints import LIMIT_NAMES, Endpoint
from analysis.language_models.prompting.thoughts import answer_tokens, without_thoughts
from analysis.messages import Message

TRIES = 8
FIRST_WAIT, LONGEST_BACKOFF, LONGEST_WAIT = 0.5, 8, 120
REPLY_SECONDS = 600
MOST_BYTES = 20_000_000
UNKNOWN = -9999.0
"""The log-probability that servers send for a token that is not among the likeliest."""
ENDINGS: dict[str | None, Ending] = {"length": "cut_off", "content_filter": "refused"}
_FILTERED = re.compile("content_filter|content_policy|invalid_prompt")
_TOO_LONG = re.compile("(?i)context[ _](length|size|window)|prompt is too long")
_OUTPUT_LIMIT = re.compile("(?i)could not finish the message because max_tokens")
FEWER_ALTERNATIVES = (5, 1)
"""The numbers of alternatives to try in turn, if a server refuses more and does not name its limit."""
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class _Message(BaseModel):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: Any = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    system_fingerprint: str | None = None
    usage: Any = None


class _Response(NamedTuple):
    status: int
    """The HTTP status, or 0 if no response came."""
    headers: httpx.Headers
    body: Any

    @property
    def error(self) -> dict[str, Any]:
        error = self.body.get("error", self.body) if isinstance(self.body, dict) else self.body
        return error if isinstance(error, dict) else {"message": error or ""}

    def says(self, *keys: str) -> str:
        return " ".join(str(self.error.get(key) or "") for key in keys).strip()


class RemoteChat:
    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self.endpoint, self.model, self.at_once = endpoint, model, endpoint.at_once
        self.warnings: list[str] = []
        self._who = f"The endpoint '{endpoint.name}'"
        self._client = httpx.Client(
            headers={"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {},
            timeout=httpx.Timeout(REPLY_SECONDS, connect=10),
        )
        self._rejected: set[str] = set()
        self._alternatives = ALTERNATIVES
        self._closed, self._quiet_until = threading.Event(), 0.0

    def close(self) -> None:
        self._closed.set()

    def reply(self, prompt: Prompt) -> Reply:
        failures = 0
        while True:
            # Failed calls count towards a rate limit too, so every thread keeps the pause.
            while (pause := self._quiet_until - time.monotonic()) > 0 and not self._closed.wait(pause):
                pass
            if self._closed.is_set():
                raise FlorpError("The asking was stopped.", code="stopped")
            parameters = self._parameters(prompt)
            messages = [message._asdict() for message in prompt.messages]
            response = self._post({"model": self.model, "messages": messages} | parameters)
            if "insufficient_quota" in response.says("type", "code") or response.status == 402:
                raise FlorpError(
                    "{who} has run out of quota or credit. The answers so far are kept. Add some, and ask "
                    "again to go on from there.",
                    code="out_of_credit",
                    who=self._who,
                )
            if response.status == 200:
                return self._read(response, prompt, parameters)
            if _OUTPUT_LIMIT.search(response.says("message", "detail")):
                return Reply("", "cut_off", facts={"parameters": parameters, "error": response.error})
            if self._adapt(response, parameters):
                continue
            if not _is_worth_retrying(response):
                return self._handle_error(response, parameters)
            self._wait_after(response, failures := failures + 1)

    def _parameters(self, prompt: Prompt) -> dict[str, Any]:
        limit = self.endpoint.limit_name
        limit = next(name for name in LIMIT_NAMES if name != limit) if limit in self._rejected else limit
        parameters: dict[str, Any] = {"temperature": prompt.temperature, "seed": prompt.seed}
        if prompt.labels and "logprobs" not in self._rejected:
            parameters |= {"logprobs": True, "top_logprobs": self._alternatives}
        kept = {name: value for name, value in parameters.items() if name not in self._rejected}
        return {limit: prompt.most_tokens} | kept

    def _adapt(self, response: _Response, parameters: dict[str, Any]) -> bool:
        """Lower or drop a parameter that the server refused. Return whether there was one."""
        complaint = response.says("param") or response.says("message", "detail")
        if response.status not in (400, 403, 422, 500, 501) or _TOO_LONG.search(
            response.says("code", "message")
        ):
            return False
        if "logprobs" in complaint and (fewer := _fewer_alternatives(response, parameters)):
            self._alternatives = min(self._alternatives, fewer)
            return True
        for name in (self.endpoint.limit_name, "logprobs", "temperature", "seed"):
            if name in parameters and name in complaint:
                self._rejected.add(name)
                if name == "temperature":
                    self._warn(
                        Message(
                            "{who} takes no temperature for {model}, so its own applies.",
                            code="no_temperature",
                            who=self._who,
                            model=self.model,
                        )
                    )
                return True
        return False

    def _post(self, body: dict[str, Any]) -> _Response:
        content, deadline = bytearray(), time.monotonic() + REPLY_SECONDS
        try:
            with self._client.stream("POST", self.endpoint.url, json=body) as response:
                for piece in response.iter_bytes():
                    content += piece
                    if len(content) > MOST_BYTES or time.monotonic() > deadline:
                        raise FlorpError(
                            "{who} sent a reply that does not end.", code="endless_reply", who=self._who
                        )
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            return _Response(0, httpx.Headers(), type(error).__name__)
        try:
            parsed = json.loads(content, parse_constant=lambda name: None)
            return _Response(response.status_code, response.headers, self._sanitised(parsed))
        except (ValueError, RecursionError):
            return _Response(response.status_code, response.headers, None)

    def _sanitised(self, value: Any) -> Any:
        """Remove the key, which servers quote in errors, and characters that a database refuses."""
        if isinstance(value, dict):
            return {name: self._sanitised(inner) for name, inner in value.items()}
        if isinstance(value, list):
            return list(map(self._sanitised, value))
        if not isinstance(value, str):
            return value
        # Local servers are given keys such as "x" or "none", which are no secret and occur in words.
        hidden = value.replace(self.endpoint.key, "[key]") if len(self.endpoint.key) >= 8 else value
        return _UNSTORABLE.sub("\ufffd", hidden)

    def _wait_after(self, response: _Response, failures: int) -> None:
        asked = _wait_asked_for(response.headers)
        state = {0: f"cannot be reached ({response.body})", 429: "is limiting the rate of calls"}
        reason = f"{self._who} {state.get(response.status, f'replies with the error {response.status}')}"
        if failures >= TRIES or (asked or 0) > LONGEST_WAIT:
            raise Overloaded(reason, max(asked or 0, LONGEST_WAIT))
        backoff = min(FIRST_WAIT * 2 ** (failures - 1), LONGEST_BACKOFF) * random.uniform(0.75, 1)
        self._quiet_until = max(self._quiet_until, time.monotonic() + (asked or backoff))

    def _handle_error(self, response: _Response, parameters: dict[str, Any]) -> Reply:
        """Return an error about this one prompt as its reply. Raise an error that every prompt would get."""
        said, facts = response.says("message", "detail"), {"parameters": parameters, "error": response.error}
        if response.status == 400 and _FILTERED.search(response.says("code", "type")):
            return Reply(said, "refused", facts=facts)
        if response.status == 413 or _TOO_LONG.search(response.says("code", "message")):
            return Reply("", "too_long", facts=facts)
        variable = f"FLORP_ENDPOINT_{self.endpoint.name.upper()}"
        if response.status == 401:
            # Its message may quote part of the key.
            raise FlorpError(
                "{who} did not accept the key. Whoever runs this server sets {variable}_KEY.",
                code="key_refused",
                who=self._who,
                variable=variable,
            )
        raise FlorpError(
            "{who} replied with the error {status}{which}. Check the model's name, '{model}', and "
            "{variable}_URL.",
            code="endpoint_error",
            who=self._who,
            status=response.status,
            which=f" ({said:.300})" if said else "",
            model=self.model,
            variable=variable,
        )

    def _read(self, response: _Response, prompt: Prompt, parameters: dict[str, Any]) -> Reply:
        try:
            completion = _Completion.model_validate(response.body)
        except ValidationError:
            said = response.says("message")
            raise FlorpError(
                "{who} replied with no chat completion{which}. Check FLORP_ENDPOINT_{name}_URL.",
                code="not_a_completion",
                who=self._who,
                which=f" ({said:.300})" if said else "",
                name=self.endpoint.name.upper(),
            ) from None
        choice = completion.choices[0]
        content, refusal = choice.message.content or "", choice.message.refusal
        text = content if isinstance(content, str) else "".join(map(_answer_text, content))
        tokens = answer_tokens(_tokens(choice.logprobs), text)
        if prompt.labels and without_thoughts(text) and not tokens:
            self._warn(
                Message(
                    "{who} gave no probabilities for some or all replies, whose scores are empty.",
                    code="no_probabilities",
                    who=self._who,
                )
            )
        facts = {"parameters": parameters, "finish_reason": choice.finish_reason, "usage": completion.usage}
        return Reply(
            refusal or text,
            "refused" if refusal else ENDINGS.get(choice.finish_reason, "finished"),
            *label_scores(tokens, prompt.labels),
            revision=" ".join(filter(None, [completion.model or self.model, completion.system_fingerprint])),
            facts=facts,
        )

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)


def _fewer_alternatives(response: _Response, parameters: dict[str, Any]) -> int:
    """How many to ask for next: the limit that the server names, or else a usual one. 0 for none at all."""
    asked, said = parameters.get("top_logprobs", 0), response.says("param", "message", "detail")
    numbers = [int(each) for each in re.findall(r"(?<![\w./-])\d{1,3}(?!\w|\.\d)", said)]
    if named := [each for each in numbers if 0 < each < asked]:
        return max(named)
    is_about_number = "top_logprobs" in said or asked in numbers
    return next((each for each in FEWER_ALTERNATIVES if each < asked), 0) if is_about_number else 0


def _answer_text(piece: dict[str, Any]) -> str:
    """Return the text of one piece of a reply, or "" if the piece is a thought."""
    return str(piece.get("text", "")) if piece.get("type", "text") in ("text", "output_text") else ""


def _tokens(logprobs: Any) -> list[Token]:
    """Return [] if the log-probabilities are missing or malformed, since the reply is usable without them."""
    try:
        return [Token(str(token["token"]), _alternatives(token)) for token in logprobs["content"]]
    except (TypeError, KeyError, AttributeError):
        return []


def _alternatives(token: dict[str, Any]) -> list[tuple[str, float]]:
    """Include the token that was written, which a server does not always list among its alternatives."""
    scores = {str(each["token"]): each["logprob"] for each in [*(token.get("top_logprobs") or []), token]}
    return [
        (text, score) for text, score in scores.items() if score is not None and UNKNOWN < score < math.inf
    ]


def _is_worth_retrying(response: _Response) -> bool:
    if (advice := response.headers.get("x-should-retry")) in ("true", "false"):
        return advice == "true"
    return response.status in (0, 408, 409, 429) or response.status >= 500


def _wait_asked_for(headers: httpx.Headers) -> float | None:
    parsers = (
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
    )
    for read in parsers:
        with suppress(KeyError, ValueError, OverflowError):
            if 0 < (seconds := read()) < 10**7:
                return seconds
    return None
