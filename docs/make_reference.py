"""Writes the manual's generated pages from Florp's own declarations: python -m docs.make_reference

To change what one of these pages says, edit the help text or docstring that it comes from.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import click
import django

from analysis.coding.codes import COLUMNS as CODING_COLUMNS
from analysis.formats.writers import Column
from analysis.registry import ANALYSES
from experiments.spec.schema.columns import (
    AFTER_ITEM,
    BEFORE_ITEM,
    MEASURES,
    POINTS,
    RANGE,
    REVISION,
    SHUFFLED,
    TIMES_SHOWN,
)
from experiments.spec.schema.page_words import WORDS
from experiments.spec.schema.study import StudySpec
from experiments.task_types.likert import LABEL
from experiments.task_types.model_answers import columns as model_columns
from experiments.task_types.registry import get_task_type, task_names
from florp.cli.main import florp

Schema = dict[str, Any]
FOLDER = Path(__file__).with_name("reference")
NOTICE = "<!-- Written by python -m docs.make_reference. Do not edit. -->"
TYPES = {
    "string": "text",
    "integer": "whole number",
    "number": "number",
    "boolean": "`true`, `false`",
    "object": "mapping",
}


def escaped(text: str) -> str:
    """Plain text on one line, with whatever Markdown would act on escaped, apart from code."""
    pieces = re.split(r"(`[^`]*`)", " ".join(text.split()))
    return "".join(each if each.startswith("`") else re.sub(r"[*\[\]]|__+", _escape, each) for each in pieces)


def _escape(match: re.Match[str]) -> str:
    return "".join(f"\\{character}" for character in match[0])


def table(header: list[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def heading_of(class_name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", class_name).capitalize()


def references(schema: Any) -> Iterator[str]:
    """The names of the definitions to which a JSON schema refers."""
    return (match[1] for match in re.finditer(r'"\$ref": "[^"]*/(\w+)"', json.dumps(schema)))


class Definitions:
    """Turns the named parts of a JSON schema into tables that link to each other."""

    def __init__(self, schemas: dict[str, Schema]) -> None:
        self.schemas = schemas

    def link(self, name: str) -> str:
        if "properties" not in self.schemas[name]:
            return self.value(self.schemas[name])
        if "rule" in self.schemas[name]["properties"]:
            return "[rules](rules.md)"
        return f"[{heading_of(name)}](#{heading_of(name).lower().replace(' ', '-')})"

    def heading(self, name: str) -> str:
        rule = self.schemas[name]["properties"].get("rule", {}).get("const")
        return f"`{rule}`" if rule else heading_of(name)

    def value(self, field: Schema) -> str:
        if "$ref" in field:
            return self.link(field["$ref"].rpartition("/")[2])
        if choices := field.get("anyOf") or field.get("oneOf") or field.get("allOf"):
            return " or ".join(filter(None, dict.fromkeys(map(self.value, choices))))
        if "const" in field or "enum" in field:
            return ", ".join(f"`{each}`" for each in field.get("enum") or [field["const"]] if each)
        if field.get("type") == "array":
            return f"list of {self.value(field.get('items', {})) or 'values'}"
        kind = TYPES.get(str(field.get("type")), "")
        if "minimum" in field and "maximum" in field:
            return f"{kind} from {field['minimum']:,} to {field['maximum']:,}"
        return kind

    def keys(self, schema: Schema, label: str = "Key") -> str:
        rows = []
        for name, field in schema["properties"].items():
            default = field.get("default")
            if name in schema.get("required", ()):
                shown = "required"
            elif default in (None, []) or isinstance(default, dict):
                shown = ""
            else:
                shown = f"`{default if isinstance(default, str) else json.dumps(default)}`"
            rows.append([f"`{name}`", escaped(field.get("description", "")), self.value(field), shown])
        return table([label, "Meaning", "Value", "Default"], rows)

    def reached_from(self, schema: Any, found: list[str]) -> list[str]:
        """Each definition that has keys, in the order in which a reader meets it."""
        for name in references(schema):
            if name not in found and "properties" in self.schemas[name]:
                found.append(name)
                self.reached_from(self.schemas[name], found)
        return found

    def section(self, name: str, under: str = "") -> Iterator[str]:
        yield f"## {self.heading(name)}"
        yield under and f"These keys go under {under}."
        yield escaped(self.schemas[name].get("description", ""))
        yield self.keys(self.schemas[name])


def command_sections(command: click.Command, context: click.Context) -> Iterator[str]:
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```"
    if isinstance(command, click.Group) and command.name != "analyze":
        for name in command.list_commands(context):
            inner = command.get_command(context, name)
            yield from command_sections(inner, click.Context(inner, context, name))


def commands() -> Iterator[str]:
    yield "# Commands"
    yield "This is what `--help` says of each command. [Analyses](analyses.md) have a page of their own."
    context = click.Context(florp, info_name="florp", terminal_width=110, **florp.context_settings)
    yield from command_sections(florp, context)


def analyses() -> Iterator[str]:
    yield "# Analyses"
    yield (
        "These are the flags of `florp analyze NAME SOURCE`. In a study file, in Python and in the API, "
        "a flag such as `--min-shared` is written `min_shared`. Those from `--axis-titles` to "
        "`--show-distribution` go under the key `figures`."
    )
    context = click.Context(florp, **florp.context_settings)
    group = florp.get_command(context, "analyze")
    each_command = {name: group.get_command(context, name) for name in ANALYSES}
    flags = {name: list(flag_rows(command, context)) for name, command in each_command.items()}
    common = [row for row in flags["describe"] if all(row in rows for rows in flags.values())]
    yield "## Every analysis"
    yield table(["Flag", "Meaning", "Default"], common)
    for name, command in each_command.items():
        yield f"## `{name}`"
        yield escaped(command.help)
        yield table(["Flag", "Meaning", "Default"], (row for row in flags[name] if row not in common))


def flag_rows(command: click.Command, context: click.Context) -> Iterator[list[str]]:
    options = (each for each in command.params if isinstance(each, click.Option))
    for flag, text in (each.get_help_record(context) for each in options):
        meaning, _, default = text.partition("[default: ")
        yield [f"`{flag}`", escaped(meaning), default and f"`{default.removesuffix(']')}`"]


def study_file() -> Iterator[str]:
    yield "# The study file"
    yield "These are the keys of `study.yaml`. [Write a study](../how-to/write-a-study.md) has examples."
    schema = StudySpec.model_json_schema()
    definitions = Definitions(schema.pop("$defs"))
    yield "## Top-level keys"
    yield definitions.keys(schema)
    parts = [schema, *definitions.schemas.values()]
    fields = [field for part in parts for field in part.get("properties", {}).items()]
    for name in definitions.reached_from(schema, []):
        if "rule" not in definitions.schemas[name]["properties"]:
            under = dict.fromkeys(f"`{key}`" for key, field in fields if name in references(field))
            yield from definitions.section(name, " or ".join(under))


def rules() -> Iterator[str]:
    yield "# Exclusion rules"
    yield "These are the rules of `validation`. [The guide](../how-to/exclusions.md) has examples."
    schema = StudySpec.model_json_schema()
    definitions = Definitions(schema["$defs"])
    for name in definitions.reached_from(schema["properties"]["validation"], []):
        yield from definitions.section(name)


def tasks() -> Iterator[str]:
    yield "# Task options"
    yield "These are the `options` of each `task`. [Choose a task](../how-to/tasks.md) has examples."
    for name in task_names():
        task = get_task_type(name)
        schema = task.model_json_schema()
        yield f"## `{name}`"
        yield escaped(schema["description"])
        yield Definitions(schema.get("$defs", {})).keys(schema, "Option")
        if (settings := getattr(task, "prompt_settings", None)) and settings.model_fields:
            yield Definitions({}).keys(settings.model_json_schema(), "Setting of `florp ask --condition`")


def column_table(columns: Iterable[Column]) -> str:
    rows = ([f"`{each.name}`", escaped(each.meaning), each.type] for each in columns)
    return table(["Column", "Meaning", "Type"], rows)


def columns() -> Iterator[str]:
    yield "# Export columns"
    yield "This is the codebook of [the judgments table](../how-to/data.md)."
    yield "## Every study"
    yield column_table((*BEFORE_ITEM, *AFTER_ITEM, TIMES_SHOWN))
    yield "## Scales"
    yield column_table([POINTS, RANGE, LABEL])
    yield "## Timing, media and shuffled cells"
    yield column_table([*MEASURES, SHUFFLED])
    yield "## Coded answers"
    yield column_table(CODING_COLUMNS)
    yield "## Annotation"
    yield column_table([REVISION])
    yield "## Language models"
    declared = [each for each in vars(model_columns).values() if isinstance(each, Column)]
    yield column_table([*declared, model_columns.score_column(1), model_columns.score_column(2)])
    for name in task_names():
        task = get_task_type(name)
        kinds = ("detail_columns", "score_columns", "prompt_columns")
        if own := [column for kind in kinds for column in getattr(task, kind, ())]:
            yield f"## `{name}`"
            yield column_table(own)


def wording() -> Iterator[str]:
    yield "# Buttons and messages"
    yield "These are the names that [`wording`](participant-page.md#languages) takes."
    yield table(["Name", "English"], ([f"`{name}`", escaped(text)] for name, text in WORDS.items()))


def routes() -> Iterator[str]:
    from drf_spectacular.generators import SchemaGenerator

    yield "# API routes"
    yield "These routes lie under `/api/v1/`. [Use the API](../how-to/api.md) has examples."
    schema = SchemaGenerator().get_schema(public=True)
    # The settings of the analyses have their own page.
    definitions = Definitions(schema["components"]["schemas"] | {"AnalysisRequest": {"type": "object"}})
    by_tag: dict[str, list[list[str]]] = {}
    for path, operations in schema["paths"].items():
        route = re.sub(r"\{(\w+)\}", lambda match: match[1].upper(), path.removeprefix("/api/v1/"))
        for method, operation in operations.items():
            row = [f"`{method.upper()} {route}`", *route_cells(operation, definitions)]
            by_tag.setdefault(operation["tags"][0], []).append(row)
    for tag, rows in sorted(by_tag.items()):
        yield f"## Routes: {tag}"
        yield table(["Request", "Meaning", "Body", "Reply"], rows)
    for name in sorted(definitions.reached_from(schema["paths"], [])):
        yield from definitions.section(name)


def route_cells(operation: Schema, definitions: Definitions) -> list[str]:
    meaning = [escaped(operation["description"])]
    for each in operation.get("parameters", ()):
        choices = definitions.value(each["schema"]) if "enum" in json.dumps(each["schema"]) else ""
        if each["in"] == "query" or choices:
            name = f"?{each['name']}=" if each["in"] == "query" else each["name"].upper()
            meaning.append(
                f"`{name}` {choices and f'({choices}) '}{escaped(each.get('description', ''))}".strip()
            )
    replies = [reply for status, reply in operation["responses"].items() if status.startswith("2")]
    parts = (operation.get("requestBody"), replies)
    links = (" or ".join(map(definitions.link, dict.fromkeys(references(part)))) for part in parts)
    return ["<br>".join(meaning), *links]


PAGES: dict[Path, Callable[[], Iterator[str]]] = {
    FOLDER / f"{sections.__name__.replace('_', '-')}.md": sections
    for sections in (commands, analyses, study_file, rules, tasks, columns, wording, routes)
}


def text_of(page: Path) -> str:
    title, *sections = filter(None, PAGES[page]())
    return "\n\n".join([title, NOTICE, *sections]) + "\n"


if __name__ == "__main__":
    # The tests' settings keep away from the user's own data.
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    for page in PAGES:
        page.write_text(text_of(page), encoding="utf-8")
