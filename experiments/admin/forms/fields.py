"""Declarations as descriptions of forms, which static/florp/admin/forms/form.js draws.

A description has a `kind`: text, number, boolean, choice, second_table, list (of `item`), map (of `item`),
group (of `fields`), union (of `variants`, told apart by the key `tag` or their own) or either (of `shapes`).
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from analysis.base import TableName
from analysis.registry import ANALYSES, get_analysis, group_of
from experiments.admin.forms.layout import DETAILS, FIRST, INPUTS, KINDS, RARE, SHAPES
from experiments.lists.table_file import TableFile
from experiments.operations.display.setting_labels import label_for
from experiments.spec.schema.blocks import BLOCK_KINDS, OneTaskBlock, TaskBlock
from experiments.spec.schema.page_words import WORDS
from experiments.spec.schema.questionnaire import TaskQuestion
from experiments.spec.schema.study import PlannedAnalysis, StudySpec
from experiments.spec.schema.task_question import Asking
from experiments.task_types.model_answers.templated import Templated
from experiments.task_types.registry import get_task_type, task_names
from experiments.task_types.templates import Input

Description = dict[str, Any]
SHOWN_AT_FIRST = 5


def describe(model: type[BaseModel]) -> Description:
    if model is PlannedAnalysis:
        return _union("analysis", {name: _analysis(name) for name in ANALYSES})
    if model is TaskQuestion:
        return _union("task", {name: _without_table(name) for name in task_names() if _needs_no_table(name)})
    if issubclass(model, Asking | OneTaskBlock):
        return _union("task", {name: _asking(model, name) for name in task_names()})
    if model in KINDS:
        tag, keys = KINDS[model]
        owned = {key for each in keys.values() for key in each}
        variants = {
            name: {"fields": [each for each in _fields(model) if each["name"] not in owned - set(own)]}
            for name, own in keys.items()
        }
        return _union(tag, variants) | {"default": model.model_fields[tag].default}
    return {"kind": "group", "fields": list(_fields(model)), "about": summary_of(model)}


def describe_study() -> Description:
    """Describe the study's top-level keys, and each kind of block under the key that marks it."""
    blocks = {mark: describe(model) for mark, model in BLOCK_KINDS.items()}
    return {"fields": list(_fields(StudySpec, without="blocks")), "blocks": blocks, "wordings": WORDS}


def summary_of(thing: Any) -> str:
    """The first paragraph of a class's own docstring."""
    return " ".join((vars(thing).get("__doc__") or "").split("\n\n")[0].split())


def _analysis(name: str) -> Description:
    analysis = get_analysis(name)
    shared = [each | {"advanced": True} for each in _fields(PlannedAnalysis)]
    fields = [*_fields(analysis.settings), *shared]
    return {"about": summary_of(type(analysis)), "group": group_of(name), "fields": fields}


def _asking(model: type[BaseModel], task: str) -> Description:
    kind = get_task_type(task)
    texts = {"texts": list(kind.default_templates.items())} if issubclass(kind, Templated) else {}
    shown = [
        each | {"advanced": False} | (texts if each.get("input") == "texts" else {}) for each in _fields(kind)
    ]
    own: Description = {"options": {"kind": "group", "fields": shown}}
    own |= {"items": {"help": kind.items_help}} if kind.items_help else {}
    fields = [each | own.get(each["name"], {}) for each in _fields(model)]
    return {"fields": fields, "fixed_columns": kind.annotates, "shares_screen": kind.shares_screen}


def _needs_no_table(task: str) -> bool:
    kind = get_task_type(task)
    return kind.shares_screen and not kind.model_construct().columns()


def _without_table(task: str) -> Description:
    """A task as a questionnaire's question, which has no columns to name."""
    variant = _asking(TaskQuestion, task)
    options = next(each for each in variant["fields"] if each["name"] == "options")
    options["fields"] = [
        each | ({"help": ""} if "{" in each["help"] or each["name"] in ("prompt", "labels") else {})
        for each in sorted(options["fields"], key=lambda each: each["name"] != "prompt")
        if each.get("item", each).get("input") != "column"
    ]
    options["help"] = ""
    return variant


def _union(tag: str, variants: Mapping[str, Description]) -> Description:
    listed = [
        variant
        | {"name": name, "label": label_for(name, tag)}
        | {"fields": [each for each in variant["fields"] if each["name"] != tag]}
        for name, variant in variants.items()
    ]
    return {"kind": "union", "tag": tag, "tag_label": label_for(tag), "variants": listed}


@cache
def _names(model: type[BaseModel]) -> list[str]:
    """A class's own fields before those that it inherits."""
    declared = (name for each in model.__mro__ for name in vars(each).get("__annotations__", {}))
    return [name for name in dict.fromkeys(declared) if name in model.model_fields]


def _fields(model: type[BaseModel], without: str = "") -> Iterator[Description]:
    names = [name for name in _names(model) if name != without and not model.model_fields[name].exclude]
    first = next((FIRST[each] for each in model.__mro__ if each in FIRST), None)
    if first is None:
        usual = [name for name in names if not any(name in RARE.get(each, ()) for each in model.__mro__)]
        first = usual if len(usual) <= SHOWN_AT_FIRST + 1 else usual[:SHOWN_AT_FIRST]
    for name in dict.fromkeys([*(name for name in first if name in names), *names]):
        field = model.model_fields[name]
        marks = [*field.metadata, *(INPUTS[each, name] for each in model.__mro__ if (each, name) in INPUTS)]
        details = (DETAILS[each, name] for each in model.__mro__ if (each, name) in DETAILS)
        yield (
            {
                "name": name,
                "label": field.title or label_for(name, model.__name__),
                "help": " ".join((field.description or "").split()),
                "required": field.is_required(),
                "optional": NoneType in get_args(field.annotation),
                "advanced": name not in first and (not field.is_required() or issubclass(model, TaskBlock)),
                "default": field.default if isinstance(field.default, str | int | float | list) else None,
            }
            | _value(field.annotation, marks)
            | next(details, {})
        )


def _value(annotation: Any, marks: Iterable[Any]) -> Description:
    origin, arguments, marks = get_origin(annotation), get_args(annotation), list(marks)
    if origin is Annotated:
        return _value(arguments[0], [*marks, *arguments[1:]])
    if Input("files") in marks:
        return {"kind": "list", "input": "files", "item": {"kind": "text"}}
    if Input("texts") in marks:
        return {"kind": "map", "input": "texts", "item": {"kind": "text"}}
    if origin in (Union, UnionType):
        # The control for a table also sets its sheet, its encoding and its reshaping.
        members = [each for each in arguments if each is not NoneType and TableFile not in get_args(each)]
        return _one_of(members, marks)
    if origin is Literal:
        return {"kind": "choice", "choices": list(map(str, arguments))}
    if origin in (list, tuple, set):
        return {"kind": "list", "item": _value(arguments[0], marks)}
    if origin is dict:
        return {"kind": "map", "item": _value(arguments[1], [])}
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return describe(annotation)
    if get_args(TableName)[-1] in marks:
        return {"kind": "second_table"}
    kind = {bool: "boolean", int: "number", float: "number"}.get(annotation, "text")
    return {"kind": kind, "input": next((mark.kind for mark in marks if isinstance(mark, Input)), None)}


def _one_of(members: list[Any], marks: list[Any]) -> Description:
    shapes = [_value(member, marks) for member in members]
    if len(shapes) > 1 and all(shape["kind"] == "union" for shape in shapes):
        # One menu offers them all. A variant of a later union says which key it goes by.
        later = [each | {"tag": shape["tag"]} for shape in shapes[1:] for each in shape["variants"]]
        return shapes[0] | {"variants": [*shapes[0]["variants"], *later]}
    if all(isinstance(each, type) and issubclass(each, BaseModel) for each in members) and len(members) > 1:
        tag = next(name for name, field in members[0].model_fields.items() if _is_tag(field))
        names = [get_args(member.model_fields[tag].annotation)[0] for member in members]
        default = members[0].model_fields[tag].default
        union = _union(tag, dict(zip(names, shapes, strict=True)))
        return union | {"default": default if isinstance(default, str) else None}
    plain = [shape for shape in shapes if shape["kind"] not in ("list", "map", "group", "union")]
    if len(plain) == len(shapes):
        return plain[-1] if len(plain) == 1 else plain[-1] | {"kind": "text"}
    # "One or several" is shown as a list. "A file or a list" is shown as a choice of shapes.
    lists = [shape for shape in shapes if shape["kind"] == "list" and shape["item"] in plain]
    if len(shapes) == 1 or (lists and plain[0].get("input") != "table"):
        return (lists or shapes)[0]
    shapes = [
        shape | {"item": shape["item"] | {"input": None}} if shape in lists else shape for shape in shapes
    ]
    return {"kind": "either", "shapes": [shape | {"choice": SHAPES[shape["kind"]]} for shape in shapes]}


def _is_tag(field: FieldInfo) -> bool:
    return get_origin(field.annotation) is Literal and len(get_args(field.annotation)) == 1
