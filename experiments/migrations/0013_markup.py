"""Stored studies and drafts go on showing tags as typed, so each task block gets `markup: false`."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.db import migrations
from django.db.models import F
from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, ScalarNode

from analysis.errors import FlorpError
from analysis.formats.text import decode
from experiments.spec.files.rewriting import read_definition, write_definition


def _lacks_markup(block: Any) -> bool:
    return isinstance(block, dict) and "task" in block and "markup" not in block


def _marked(definition: Any, value: Any) -> Any:
    """A draft may hold anything."""
    if not (isinstance(definition, dict) and isinstance(blocks := definition.get("blocks"), list)):
        return definition
    return definition | {
        "blocks": [each | {"markup": value} if _lacks_markup(each) else each for each in blocks]
    }


def with_markup(content: bytes) -> bytes:
    """Insert the key into the text. Only where that would mean something else is the file written anew."""
    try:
        wanted = _marked(before := read_definition(content), "false")
    except FlorpError:
        return content
    if wanted == before:
        return content
    text = decode(content, "study.yaml")
    for place, addition in sorted(set(_insertions(text, before["blocks"])), reverse=True):
        text = text[:place] + addition + text[place:]
    with suppress(FlorpError):
        if read_definition(text.encode()) == wanted:
            return text.encode()
    return write_definition(wanted, content)


def _insertions(text: str, blocks: list[Any]) -> Iterator[tuple[int, str]]:
    newline = "\r\n" if "\r\n" in text else "\n"
    root = YAML(typ="safe", pure=True).compose(text)
    nodes: list[Any] = next((value.value for key, value in root.value if key.value == "blocks"), [])
    for node, block in zip(nodes, blocks, strict=False):
        if not (_lacks_markup(block) and isinstance(node, MappingNode)):
            continue
        own = {key.value: (key, value) for key, value in node.value if isinstance(value, ScalarNode)}
        if not (entry := own.get("task") or own.get("name")):
            continue
        key, end = entry[0], entry[1].end_mark.index
        if node.flow_style:
            yield end, ', "markup": false' if key.style else ", markup: false"
        else:
            yield (text + newline).index(newline, end), f"{newline}{' ' * key.start_mark.column}markup: false"


def add_markup(apps: Any, schema_editor: Any) -> None:
    studies = apps.get_model("experiments", "Study")._base_manager
    for pk, definition in list(studies.values_list("pk", "definition")):
        studies.filter(pk=pk).update(definition=_marked(definition, False))
    for model in ("StudyFile", "DraftFile"):
        files = apps.get_model("experiments", model)._base_manager.filter(path="study.yaml")
        for pk in list(files.values_list("pk", flat=True)):
            files.filter(pk=pk).update(content=with_markup(bytes(files.get(pk=pk).content)))
    # A tab that was left open then merges the change, instead of saving over it.
    apps.get_model("experiments", "Draft")._base_manager.update(revision=F("revision") + 1)


class Migration(migrations.Migration):
    dependencies = [("experiments", "0012_media")]

    operations = [migrations.RunPython(add_markup)]
