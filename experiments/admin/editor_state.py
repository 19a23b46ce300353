"""What the editor's script is told about a draft."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from analysis.errors import FlorpError
from analysis.faults import Fault, KeyPath
from analysis.formats.text import decode
from experiments.admin.first_guess import guess_for
from experiments.models.draft import Draft
from experiments.operations.form_words import label_for, without_keys
from experiments.operations.reviewing import Reading, read_draft, review
from experiments.spec.folder import STUDY_FILE, Files, FolderInMemory
from experiments.spec.rewriting import read_definition
from experiments.spec.table_views import blocks_of, table_views


def draft_state(user: Any, draft: Draft) -> dict[str, Any]:
    reading, study = read_draft(draft), draft.study
    definition = read_definition(reading.files[STUDY_FILE])
    reviewed = review(user, reading, study)
    faults = [_in_the_forms_words(Fault(each["path"], each["message"])) for each in reviewed["faults"]]
    views = table_views(reading.files, definition, faults)
    return reviewed | {
        "faults": [vars(fault) for fault in faults],
        "faulty_fields": [_field_of(fault.path) for fault in faults],
        "warnings": list(map(without_keys, reviewed["warnings"])),
        "revision": draft.revision,
        "is_edited": draft.is_edited,
        "saved_by": draft.saved_by,
        "definition": definition,
        "pages": dict(_pages(reading.files, definition)),
        "files": list(reading.files),
        "tables": [_with_guess(view, definition, reading) for view in views],
        "study": study
        and {"state": study.state, "overtaken_by": study.revision != draft.based_on and study.revision},
    }


def _pages(files: Files, definition: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for block in blocks_of(definition):
        order, options = _part(block, "order"), _part(block, "options")
        for_models = [options.get("guidelines"), *_part(options, "templates").values()]
        for name in (block.get("consent"), block.get("page"), order.get("break_page"), *for_models):
            with suppress(FlorpError):
                if isinstance(name, str):
                    yield name, decode(FolderInMemory(files).read(name), name)


def _part(whole: dict[str, Any], key: str) -> dict[str, Any]:
    return whole[key] if isinstance(whole.get(key), dict) else {}


def _with_guess(view: dict[str, Any], definition: dict[str, Any], reading: Reading) -> dict[str, Any]:
    """Another task, sheet or encoding can leave a block naming columns that its items lack."""
    path, guess = view["path"], None
    at_columns = {path, (*path[:2], "options"), (*path[:2], "options", "choices")}
    if path[2:] == ("items",) and "rows" in view and any(each.path in at_columns for each in reading.faults):
        block = blocks_of(definition)[path[1]]
        guess = guess_for(block, block["items"], reading.files) or {}
        guess = guess if any(value != block.get(key, {}) for key, value in guess.items()) else None
    return view | {"guess": guess}


def _in_the_forms_words(fault: Fault) -> Fault:
    message = without_keys(fault.message)
    if fault.path[2:] in (("fillers",), ("checks",), ("practice",)):
        # The form has no column to choose for these tables.
        advice = "Its headers must match those of the items. Rename the column, and upload or paste it again."
        message = re.sub(r"(has no column '(?!accept').*'), which block .*", rf"\1. {advice}", message)
    return Fault(fault.path, message)


def _field_of(path: KeyPath) -> str:
    key = next((each for each in reversed(path) if isinstance(each, str)), "blocks")
    return "" if key == "blocks" else label_for(key, "ListDesign" if "lists" in path else "")
