"""An analysis's settings as command-line flags."""

from collections.abc import Iterator, Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import click
from pydantic import BaseModel

from analysis.base import Settings
from analysis.errors import FlorpError
from analysis.formats.yaml_file import YamlFile


def flag_for(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def options_for(settings: type[BaseModel]) -> Iterator[click.Option]:
    """Make a flag for each setting. Flags give plain text, so that only the settings validate it."""
    for name, field in settings.model_fields.items():
        shape = _shape(field.annotation)
        text = " ".join((field.description or "").split())
        if field.default_factory is None and field.default not in (None, [], {}):
            text += f"  [default: {str(field.default).lower() if shape == 'true|false' else field.default}]"
        if issubclass(settings, Settings) and name in settings.table_settings():
            shape = "SOURCE"
        bare: dict[str, Any] = {"is_flag": False, "flag_value": "true"} if shape == "true|false" else {}
        yield click.Option([flag_for(name), name], metavar=shape, multiple=True, help=text, **bare)


def settings_from(settings: type[BaseModel], given: dict[str, Sequence[str]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, texts in given.items():
        shape = _shape(settings.model_fields[name].annotation)
        if not texts:
            continue
        if shape == "A,B":
            values[name] = [part.strip() for text in texts for part in text.split(",") if part.strip()]
        elif shape == "KEY=VALUE":
            # Split at commas only if each piece has its own equals sign.
            parts = [text.split(",") if text.count("=") > text.count(",") else [text] for text in texts]
            values[name] = dict(pair(text, flag_for(name)) for each in parts for text in each)
        elif len(texts) > 1:
            raise FlorpError(
                "{flag_for} is given {count} times. Give it once.",
                code="flag_twice",
                flag_for=flag_for(name),
                count=len(texts),
            )
        elif shape == "YAML":
            values[name] = YamlFile(f"{name}: {texts[0]}".encode(), flag_for(name)).data[name]
        else:
            values[name] = texts[0]
    return values


def read_where(texts: Sequence[str]) -> dict[str, list[str]]:
    where: dict[str, list[str]] = {}
    for column, value in (pair(text, "--where") for text in texts):
        where.setdefault(column, []).append(value)
    return where


def pair(text: str, flag: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise FlorpError(
            "{flag} takes NAME=VALUE, but was given '{text}'.", code="bad_pair", flag=flag, text=text
        )
    return key.strip(), value


def _shape(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType, Annotated):
        return _shape(next(each for each in arguments if each is not NoneType))
    if origin is Literal:
        return "|".join(map(str, arguments))
    if origin in (list, tuple, dict):
        is_nested = _shape(arguments[-1] if origin is dict else arguments[0]) in ("YAML", "A,B", "KEY=VALUE")
        return "YAML" if is_nested else "KEY=VALUE" if origin is dict else "A,B"
    return {bool: "true|false", int: "N", float: "NUMBER", str: "TEXT"}.get(annotation, "YAML")
