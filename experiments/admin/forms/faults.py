"""A fault as a form shows it: at its field, and in the form's own words."""

from typing import Any

from analysis.errors import fault_message
from analysis.prose import capitalised
from analysis.pydantic_faults import Fault, KeyPath
from experiments.operations.display.setting_labels import in_form_words, label_for
from experiments.spec.schema.screens import TIMES

OTHER_HEADERS = (
    "{file} has no column '{column}'. Its headers must match those of the items. Rename the column, and "
    "upload or paste it again."
)
WIDE_TABLE = "{file} has no column '{column}'. Reshape it, or choose which column is the text."
ANY_KEY = ""
IN_THE_FORM: dict[tuple[str, str | int], str] = {
    ("missing_key", "items"): "there is no table of items yet.",
    ("roles_undecided", "undecided"): "choose the role of {columns}, in the table's header.",
    ("wide_table", "items"): WIDE_TABLE,
    ("no_such_column", "fillers"): OTHER_HEADERS,
    ("no_such_column", "practice"): OTHER_HEADERS,
    ("undeclared_markup", ANY_KEY): "{file} holds the tag {tag}. What should tags do?",
    ("too_few_keys", "keys"): "a key stands for a choice or a point, and this task has {count} here.",
    ("empty_screen", ANY_KEY): "this screen is empty. Give it something to show, or remove it.",
    ("unnamed_questions", ANY_KEY): "the trial has several questions, so give each a name.",
    **{("bad_time", key): "should be a number of milliseconds, such as 250." for key in TIMES},
}
"""Messages to use in the form, by fault code and key, where the fix differs from that in study.yaml."""
FIXES = {
    "undeclared_markup": [("Format the text", "markup", "true"), ("Show them as typed", "markup", "false")]
}
"""By fault code, the buttons that mend it: their words, and the key and value that each gives the block."""


def for_the_form(fault: Fault) -> dict[str, Any]:
    """Word a fault for the form. A missing key is shown at the field that would hold it."""
    path, message = fault.path, fault.message
    if message.code == "missing_key":
        path = (*path, message.values["key"])
    template = IN_THE_FORM.get((message.code, path[-1])) if path else None
    template = template or IN_THE_FORM.get((message.code, ANY_KEY))
    if template or message.code == "missing_key":
        message = fault_message(template or "this is needed.", code=message.code, **message.values)
    words = in_form_words(message)
    # A message that begins with a file's name is not capitalised.
    words = words if "file" in message.values else capitalised(words)
    fixes = [
        {"label": label, "path": (*path[:2], key), "value": value}
        for label, key, value in FIXES.get(message.code, ())
    ]
    return Fault(path, message).to_dict() | {"message": words, "field": _field_of(path), "fixes": fixes}


def _field_of(path: KeyPath) -> str:
    key = next((each for each in reversed(path) if isinstance(each, str)), "blocks")
    field = "" if key in ("blocks", "undecided") else label_for(key, "ListDesign" if "lists" in path else "")
    if path[2:3] == ("trial",) and len(path) > 3 and isinstance(path[3], int):
        return f"Screen {path[3] + 1}" + (f" › {field}" if len(path) > 4 else "")
    return field
