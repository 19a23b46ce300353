"""The chat endpoints that the operator has declared, in the environment and nowhere else."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from analysis.errors import FlorpError, suggestion

_DECLARED = re.compile(r"FLORP_ENDPOINT_([A-Z0-9_]+)_URL")
LIMIT_NAMES = ("max_completion_tokens", "max_tokens")
MOST_AT_ONCE = 64


@dataclass(frozen=True)
class Endpoint:
    name: str
    url: str = field(repr=False)
    key: str = field(repr=False)
    limit_name: str
    at_once: int


def endpoint_names() -> list[str]:
    found = (_DECLARED.fullmatch(variable) for variable, value in os.environ.items() if value.strip())
    return sorted(each[1].lower() for each in found if each)


def allowed_models(endpoint: str) -> list[str]:
    """An empty list means that any model is allowed."""
    return _variable(endpoint, "MODELS").replace(",", " ").split()


def endpoint_for(name: str) -> tuple[Endpoint, str] | None:
    """For ENDPOINT:MODEL, the endpoint and its name for the model. None for a name with no colon."""
    endpoint, colon, model = name.partition(":")
    if not colon:
        return None
    if (endpoint := endpoint.lower()) not in (names := endpoint_names()):
        hint = suggestion(endpoint, names) if names else "There are none yet."
        raise FlorpError(
            "There is no endpoint '{endpoint:.40}'. {hint} Whoever runs this server declares one by setting "
            "FLORP_ENDPOINT_NAME_URL, and its models are then called NAME:MODEL.",
            code="no_such_endpoint",
            endpoint=endpoint,
            hint=hint,
        )
    if not re.fullmatch(r"[\w./:@+-]+", model):
        raise FlorpError(
            "Name the model after the colon, as in {endpoint}:MODEL.",
            code="no_model_named",
            endpoint=endpoint,
        )
    if (allowed := allowed_models(endpoint)) and model not in allowed:
        raise FlorpError(
            "The endpoint '{endpoint}' does not offer '{model}'. {hint}",
            code="model_not_offered",
            endpoint=endpoint,
            model=model,
            hint=suggestion(model, allowed),
        )
    return _endpoint(endpoint), model


def _variable(endpoint: str, setting: str) -> str:
    return os.environ.get(f"FLORP_ENDPOINT_{endpoint.upper()}_{setting}", "").strip()


def _endpoint(name: str) -> Endpoint:
    """Errors never quote a variable's value, since it may be a key that was put in the wrong variable."""
    url, key = _variable(name, "URL"), _variable(name, "KEY")
    limit_name, at_once = _variable(name, "LIMIT") or LIMIT_NAMES[0], _variable(name, "AT_ONCE") or "4"
    faults = {
        "URL should look like https://api.example.com/v1": not re.fullmatch(
            r"https?://[^\s/\[\]]+(/\S*)?|https?://\[[\da-f:]+](:\d+)?(/\S*)?", url
        ),
        "KEY should be one word in ASCII": not re.fullmatch(r"[!-~]*", key),
        f"LIMIT should be {' or '.join(LIMIT_NAMES)}": limit_name not in LIMIT_NAMES,
        f"AT_ONCE should be 1 to {MOST_AT_ONCE}": at_once not in map(str, range(1, MOST_AT_ONCE + 1)),
    }
    for fault, is_found in faults.items():
        if is_found:
            raise FlorpError(
                "FLORP_ENDPOINT_{name}_{fault}.", code="bad_endpoint_setting", name=name.upper(), fault=fault
            )
    address = urlsplit(url)
    path = f"{address.path.rstrip('/').removesuffix('/chat/completions') or '/v1'}/chat/completions"
    return Endpoint(name, address._replace(path=path).geturl(), key, limit_name, int(at_once))
