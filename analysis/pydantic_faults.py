"""Turning pydantic's complaints into sentences for researchers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from analysis.errors import InvalidValue, fault_message, suggestion
from analysis.fault_locations import file_of, rows_of
from analysis.messages import Message, as_message, joined

M = TypeVar("M", bound=BaseModel)
KeyPath = tuple[str | int, ...]


@dataclass(frozen=True, init=False)
class Fault:
    path: KeyPath
    """The keys and list indexes that lead to the faulty value."""
    message: Message

    def __init__(self, path: KeyPath, message: str | BaseException) -> None:
        vars(self).update(path=path, message=as_message(message, "fault"))

    def with_key(self) -> Message:
        keys = "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in self.path)
        return self.message.within("{keys}: {message}", keys=keys.removeprefix(".")) if keys else self.message

    def __str__(self) -> str:
        return str(self.with_key())

    def to_dict(self) -> dict[str, Any]:
        """The fault in the API's format."""
        return {
            "path": self.path,
            "message": self.message,
            "code": self.message.code,
            "file": file_of(self.message),
            "rows": rows_of(self.message),
        }


class InvalidDeclaration(InvalidValue):
    """Faults at keys. Raised inside a validator, they join the faults of the enclosing declaration."""

    def __init__(self, faults: list[Fault]) -> None:
        super().__init__(joined([fault.with_key() for fault in faults], "\n"))
        self.faults = faults


def key_named(key: str, value: object = "") -> Message:
    """A template's value that names a key of the study file, for when the key is known only at run time."""
    return Message(f"{{key {key}:{{value}}}}", code="key", value=value)


def parse(model: type[M], data: Any, *, at: KeyPath = ()) -> M:
    """Validate `data`, or raise every fault in plain words. `at` is put before each fault's path."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = [fault for detail in error.errors() for fault in _explain(model, data, detail)]
        raise InvalidDeclaration([Fault(at + f.path, f.message) for f in dict.fromkeys(faults)]) from None


def _explain(model: type[BaseModel], data: Any, detail: Mapping[str, Any]) -> Iterator[Fault]:
    path, error = _written_path(data, detail["loc"]), detail.get("ctx", {}).get("error")
    if isinstance(error, InvalidDeclaration):
        yield from (Fault(path + fault.path, fault.message) for fault in error.faults)
    else:
        yield Fault(path, error if detail["type"] == "value_error" else _complaint(model, path, detail))


def _complaint(model: type[BaseModel], path: KeyPath, detail: Mapping[str, Any]) -> Message:
    kind, context, given = detail["type"], detail.get("ctx", {}), _describe(detail["input"])
    if kind in ("missing", "union_tag_not_found"):
        key = detail["loc"][-1] if kind == "missing" else context["discriminator"].strip("'")
        return fault_message("the key '{key}' is missing. Add it.", code="missing_key", key=key)
    if kind == "extra_forbidden":
        hint = suggestion(str(detail["loc"][-1]), _known_keys(model, detail["loc"][:-1]))
        return fault_message("this key is unknown. {hint}", code="unknown_key", hint=hint)
    if kind in ("literal_error", "union_tag_invalid"):
        expected = str(context.get("expected") or context["expected_tags"]).replace(" or ", ", ")
        given = str(context.get("tag", detail["input"]))
        hint = suggestion(given, [word.strip("'") for word in expected.split(", ")])
        return fault_message(
            "'{given}' is not allowed here. {hint}", code="unknown_value", given=given, hint=hint
        )
    if kind == "model_type" and path and isinstance(path[-1], str):
        return fault_message(
            "should hold keys and values, as in `{key}: {{{inner}: …}}`, but is {given}.",
            code="wrong_value",
            key=path[-1],
            inner=_known_keys(model, detail["loc"])[0],
            given=given,
        )
    return fault_message(
        "{expected}, but is {given}.", code="wrong_value", expected=_expectation(detail), given=given
    )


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
