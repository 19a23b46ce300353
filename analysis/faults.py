"""Turning pydantic's complaints into sentences for researchers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from analysis.errors import FlorpError, suggestion

M = TypeVar("M", bound=BaseModel)
KeyPath = tuple[str | int, ...]


@dataclass(frozen=True)
class Fault:
    path: KeyPath
    message: str

    def __str__(self) -> str:
        keys = "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in self.path)
        return f"{keys.removeprefix('.')}: {self.message}" if keys else self.message


class InvalidDeclaration(FlorpError, ValueError):
    """Faults at keys. Raised inside a validator, they join the faults of the enclosing declaration."""

    def __init__(self, faults: list[Fault]) -> None:
        super().__init__("\n".join(map(str, faults)))
        self.faults = faults


def parse(model: type[M], data: Any, *, at: KeyPath = ()) -> M:
    """Validate `data`, or raise every fault in plain words with its key, which lies under `at`."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = [fault for detail in error.errors() for fault in _explain(model, data, detail)]
        raise InvalidDeclaration([Fault(at + f.path, f.message) for f in dict.fromkeys(faults)]) from None


def _explain(model: type[BaseModel], data: Any, detail: Mapping[str, Any]) -> Iterator[Fault]:
    kind, context = detail["type"], detail.get("ctx", {})
    path = _written_path(data, detail["loc"])
    if isinstance(context.get("error"), InvalidDeclaration):
        yield from (Fault(path + fault.path, fault.message) for fault in context["error"].faults)
    elif kind == "missing":
        yield Fault(path, f"the key '{detail['loc'][-1]}' is missing. Add it.")
    elif kind == "extra_forbidden":
        known = _known_keys(model, detail["loc"][:-1])
        yield Fault(path, f"this key is unknown. {suggestion(str(detail['loc'][-1]), known)}")
    elif kind in ("literal_error", "union_tag_invalid"):
        expected = str(context.get("expected") or context["expected_tags"]).replace(" or ", ", ")
        given = context.get("tag", detail["input"])
        known = [word.strip("'") for word in expected.split(", ")]
        yield Fault(path, f"'{given}' is not allowed here. {suggestion(str(given), known)}")
    elif kind == "union_tag_not_found":
        yield Fault(path, f"the key {context['discriminator']} is missing. Add it.")
    elif kind == "model_type" and path and isinstance(path[-1], str):
        example = f"{path[-1]}: {{{_known_keys(model, detail['loc'])[0]}: …}}"
        yield Fault(
            path, f"should hold keys and values, as in `{example}`, but is {_describe(detail['input'])}."
        )
    elif kind == "value_error":
        yield Fault(path, str(context["error"]))
    else:
        yield Fault(path, f"{_expectation(detail)}, but is {_describe(detail['input'])}.")


def _expectation(detail: Mapping[str, Any]) -> str:
    if detail["type"] in ("model_type", "dict_type", "model_attributes_type"):
        return "should hold keys and values"
    if detail["type"] in ("list_type", "tuple_type"):
        return "should be a list, such as [a, b]"
    if detail["type"] == "string_type":
        return "should be text (put it in quotes)"
    if detail["type"] in ("int_parsing", "int_type", "int_from_float"):
        return "should be a whole number"
    if detail["type"] in ("float_parsing", "float_type"):
        return "should be a number"
    return str(detail["msg"]).split(", ")[0].removesuffix(" after validation").partition(" ")[2]


def _describe(value: Any) -> str:
    return "empty" if value is None else f"{value!r:.60}"


def _written_path(data: Any, location: KeyPath) -> KeyPath:
    """The part of pydantic's location that the user wrote; the rest names members of unions."""
    path = []
    for key in location:
        listed = isinstance(data, list | tuple) and isinstance(key, int) and key < len(data)
        if listed or (isinstance(data, Mapping) and key in data):
            path.append(key)
            data = data[key]
    return tuple(path)


def _known_keys(model: type[BaseModel], location: KeyPath) -> list[str]:
    models = [model]
    for key in location:
        fields = [each.model_fields[key] for each in models if key in each.model_fields]
        tagged = [
            each
            for each in models
            if key == each.__name__ or any(key in get_args(f.annotation) for f in each.model_fields.values())
        ]
        models = tagged or [inner for f in fields for inner in _models_in(f.annotation)] or models
    return list(dict.fromkeys(name for each in models for name in each.model_fields))


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
