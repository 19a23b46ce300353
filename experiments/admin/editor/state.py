"""What the editor's script is told about a draft."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from analysis.errors import FlorpError
from analysis.fault_locations import rows_of, without_place
from analysis.formats.text import decode
from analysis.prose import capitalised
from experiments.admin.editor.proposed_settings import guess_for, reshaped
from experiments.admin.forms.fault_places import at_controls
from experiments.admin.forms.faults import for_the_form
from experiments.models.draft import Draft
from experiments.operations.display.setting_labels import in_form_words
from experiments.operations.studies.draft_media import totals
from experiments.operations.studies.draft_review import CheckedDraft, check_draft, findings, summary
from experiments.operations.studies.drafts import digest_of
from experiments.spec.files.folder import STUDY_FILE, Files, FolderInMemory
from experiments.spec.files.media import MAX_MEDIA_BYTES
from experiments.spec.files.probing.probe import MAX_MEDIUM_BYTES
from experiments.spec.files.rewriting import read_definition
from experiments.spec.review.table_views import blocks_of, table_views

LARGEST = {"largest_file": MAX_MEDIUM_BYTES, "largest_zip": MAX_MEDIA_BYTES}


def draft_state(user: Any, draft: Draft) -> dict[str, Any]:
    checked, study = check_draft(draft), draft.study
    definition = read_definition(checked.files[STUDY_FILE])
    found = findings(user, checked, study)
    faults = at_controls(found.faults, definition)
    views = table_views(checked.files, definition, faults)
    return summary(checked, study) | {
        "faults": [for_the_form(fault) for fault in faults],
        "warnings": list(map(in_form_words, found.warnings)),
        "revision": draft.revision,
        "is_edited": draft.is_edited,
        "saved_by": draft.saved_by,
        "definition": definition,
        "pages": dict(_pages(checked.files, definition)),
        "files": list(checked.files),
        "digests": {name: digest_of(content) for name, content in checked.files.items()},
        "media": totals(draft)
        | LARGEST
        | {"used": digest_of("\n".join(sorted(checked.folder.found_as)).encode())},
        "last_saves": draft.last_saves,
        "editors": draft.editors,
        "tables": [_with_guess(_in_form_words(view), definition, checked) for view in views],
        "study": study
        and {"state": study.state, "overtaken_by": study.revision != draft.based_on and study.revision},
    }


def _pages(files: Files, definition: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for block in blocks_of(definition):
        order, options = _mapping_at(block, "order"), _mapping_at(block, "options")
        for_models = [options.get("guidelines"), *_mapping_at(options, "templates").values()]
        for name in (block.get("consent"), block.get("page"), order.get("break_page"), *for_models):
            with suppress(FlorpError):
                if isinstance(name, str):
                    yield name, decode(FolderInMemory(files).read(name), name)


def _mapping_at(whole: dict[str, Any], key: str) -> dict[str, Any]:
    return whole[key] if isinstance(whole.get(key), dict) else {}


def _in_form_words(view: dict[str, Any]) -> dict[str, Any]:
    if "rows" not in view:
        return view
    return view | {
        "rows": [row | {"fault": row["fault"] and in_form_words(row["fault"])} for row in view["rows"]],
        # The menu of sheets says which was read.
        "warnings": [
            capitalised(in_form_words(without_place(each)))
            for each in view["warnings"]
            if each.code != "sheet_chosen"
        ],
    }


def _with_guess(view: dict[str, Any], definition: dict[str, Any], checked: CheckedDraft) -> dict[str, Any]:
    """Add a new guess if the block names columns that its items lack, as after a change of sheet."""
    path, guess = view["path"], None
    if path[2:] != ("items",) or "rows" not in view:
        return view | {"guess": None}
    block = blocks_of(definition)[path[1]]
    at_columns = {path, path[:2], (*path[:2], "options"), (*path[:2], "options", "choices")}
    if any(each.path in at_columns and not rows_of(each.message) for each in checked.faults):
        guess = guess_for(block, block["items"], checked.files) or {}
        guess = guess if any(value and value != block.get(key) for key, value in guess.items()) else None
    is_unsettled = checked.faults or not _mapping_at(block, "lists").get("factors")
    return view | {"guess": guess, "reshaped": reshaped(block, checked.files) if is_unsettled else None}
