"""Who gave which labels to which target, from a study's judgments or from a team's spreadsheet."""

import re
from dataclasses import dataclass

import pandas as pd

from analysis.columns import as_labels, as_text, first_present, fold, lookalikes, match_headers, require
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import counted
from analysis.rows.rows_to_analyse import NothingToAnalyse

SIDES = ("role", "function")
NAMES = {
    "annotator": ("annotator", "participant", "rater", "coder"),
    "sentence": ("sent_id", "sentence_id", "item", "sentence", "text"),
    "span": ("span", "token_ids", "token_id", "target_id", "token_index", "id"),
    "word": ("span_text", "token", "word", "form", "preposition", "target"),
    "role": ("role", "scene_role", "scene", "ss"),
    "function": ("function", "ss2"),
}
DOCUMENTS = ("document", "doc_id", "chapter")
EXPECTED = (
    *(name for names in NAMES.values() for name in names),
    *DOCUMENTS,
    "question",
    "response",
    "kind",
    "flagged",
)
SIDE_IN_HEADER = re.compile(r"(?<![a-z])(scene[ _]role|scene|role|function|ss2|ss)(?![a-z])", re.IGNORECASE)
FINAL = ("adjudicated", "adjudication", "gold", "final", "consensus")
TARGET = ["sentence", "span"]


@dataclass
class Annotations:
    labels: pd.DataFrame
    """A row for each annotator's target, indexed by its row in the table, with the columns of NAMES as text.
    Labels are as typed, and empty where none was given. A `flagged` row is a target even with no label."""
    read: pd.DataFrame
    """A row for each annotator and each sentence that they went through."""
    final: str | None
    """The annotator whose name says that their labels are the agreed ones."""
    warnings: list[str]


def is_snacs_export(table: pd.DataFrame) -> bool:
    present = {"participant", "item", "question", "response"} <= set(table.columns)
    return present and bool(table["question"].isin(["targets", "role"]).any())


def has_label_columns(table: pd.DataFrame) -> bool:
    return bool(_columns_by_annotator(table))


def read_annotations(table: pd.DataFrame) -> Annotations:
    table, warnings = match_headers(table, EXPECTED), list[str]()
    if is_snacs_export(table):
        labels, read = _from_judgments(snacs_rows(table))
    else:
        labels = _from_spreadsheet(table, warnings)
        read = labels[["annotator", "sentence"]]
    if (repeated := labels.duplicated(["annotator", *TARGET])).any():
        warnings.append(
            Message(
                "Left out {rows} where an annotator labels a target again, first row {row}. The earlier "
                "labels count.",
                code="repeats_left_out",
                severity="note",
                rows=counted(int(repeated.sum()), "row"),
                row=labels.index[repeated][0],
            )
        )
    warnings += lookalikes(labels["annotator"])
    names = {fold(name): name for name in read["annotator"].unique()}
    final = next((names[name] for name in FINAL if name in names), None)
    return Annotations(labels[~repeated], read.drop_duplicates(), final, warnings)


def snacs_rows(judgments: pd.DataFrame) -> pd.DataFrame:
    """Keep the SNACS judgments other than practice, and make `item` unique across blocks."""
    rows = judgments[judgments["question"].isin(["targets", *SIDES])]
    if "kind" in rows:
        rows = rows[rows["kind"] != "practice"]
    if rows.empty:
        raise NothingToAnalyse(
            "Only practice sentences have been labelled so far, and those do not count.", code="practice_only"
        )
    has_labels = (rows["question"] != "targets").any()
    require(rows, "participant", "item", "response", *(["span"] if has_labels else []))
    item = _text(rows["item"])
    if "block" in rows and rows["block"].nunique() > 1:
        item = _text(rows["block"]) + "/" + item
    return rows.assign(item=item)


def _from_judgments(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    sources = {"annotator": "participant", "sentence": "item", "span": "span", "word": "span_text"}
    cells = pd.DataFrame(
        {name: _text(rows[source]) if source in rows else "" for name, source in sources.items()}
    )
    cells["role"] = _text(rows["response"])
    keys = ["annotator", *TARGET]
    functions = cells[rows["question"] == "function"].drop_duplicates(keys).set_index(keys)["role"]
    labels = cells[rows["question"] == "role"].join(functions.rename("function"), on=keys).fillna("")
    # A study stores a target without a role only if it was flagged for discussion.
    return labels.assign(flagged=labels["role"] == ""), cells[["annotator", "sentence"]]


def _from_spreadsheet(table: pd.DataFrame, warnings: list[str]) -> pd.DataFrame:
    found = {name: first_present(table, *names) for name, names in NAMES.items()}
    require(table, *filter(None, found.values()))
    cells = pd.DataFrame({name: _text(table[at]) if at else "" for name, at in found.items()}, table.index)
    # People write a sentence's id beside its first target only.
    cells["sentence"] = cells["sentence"].replace("", None).ffill().fillna("")
    if document := first_present(table, *DOCUMENTS):
        within = _text(table[document]).replace("", None).ffill().fillna("")
        if (within.groupby(cells["sentence"]).nunique() > 1).any():
            cells["sentence"] = within + "/" + cells["sentence"]
    cells["span"] = cells["span"].str.replace(r"(?<=[0-9])[,; ]+(?=[0-9])", " ", regex=True)
    if found["annotator"] and found["role"]:
        marks = _text(table["flagged"]).str.lower() if first_present(table, "flagged") else cells["role"][:0]
        flagged = marks.isin(["1", "true", "yes", "x"]).reindex(cells.index, fill_value=False)
        return _from_row_per_annotator(cells.assign(flagged=flagged), found, warnings)
    if not found["span"] or cells.duplicated(TARGET).any():
        cells["span"] = [f"{span} (row {row})".strip() for row, span in cells["span"].items()]
    columns = _columns_by_annotator(table)
    if not columns:
        raise FlorpError(
            "These are no SNACS annotations. A spreadsheet needs the columns sent_id, token_id, annotator, "
            "role and function, or a row for each target with columns such as role_A, function_A, role_B "
            "and function_B. This one has: {names:.200}.",
            code="not_annotations",
            names=", ".join(map(str, table.columns)),
        )
    labels = pd.concat(
        cells.assign(
            annotator=name, **{side: _text(table[own[side]]) if side in own else "" for side in SIDES}
        )
        for name, own in columns.items()
    )
    return labels[(labels["role"] != "") | (labels["function"] != "")].assign(flagged=False)


def _from_row_per_annotator(
    cells: pd.DataFrame, found: dict[str, str | None], warnings: list[str]
) -> pd.DataFrame:
    if not any(found[name] for name in (*TARGET, "word")):
        raise FlorpError(
            "Nothing says which target a row is about. Add the columns sent_id and token_id.",
            code="no_target_column",
        )
    if not found["span"]:
        cells["span"] = cells["word"]
        turn = cells.groupby(["annotator", *TARGET]).cumcount()
        if turn.any():
            cells["span"] += turn.map(lambda earlier: f" ({earlier + 1})" if earlier else "")
            warnings.append(
                Message(
                    "Without a column token_id, the targets of a sentence are matched by their order.",
                    code="matched_by_order",
                )
            )
    unplaced = (cells["annotator"] == "") | (cells["span"] == "" if found["span"] else False)
    if unplaced.any():
        warnings.append(
            Message(
                "Left out {rows} without an annotator or a target, first row {row}.",
                code="missing_left_out",
                severity="note",
                rows=counted(int(unplaced.sum()), "row"),
                row=cells.index[unplaced][0],
            )
        )
    return cells[~unplaced]


def _columns_by_annotator(table: pd.DataFrame) -> dict[str, dict[str, str]]:
    """Find each annotator's columns, from headers such as role_A or "Ana function"."""
    columns: dict[str, dict[str, str]] = {}
    for header in table.columns:
        if side := SIDE_IN_HEADER.search(str(header)):
            name = (header[: side.start()] + header[side.end() :]).strip(" _-.:()")
            own = columns.setdefault(
                next((known for known in columns if fold(known) == fold(name)), name), {}
            )
            own.setdefault("function" if side[1].lower() in NAMES["function"] else "role", header)
    if "" in columns:
        columns["final"] = columns.pop("")
    require(table, *(header for own in columns.values() for header in own.values()))
    return {name: own for name, own in columns.items() if "role" in own}


def _text(cells: pd.Series) -> pd.Series:
    return as_labels(as_text(cells).str.strip()).fillna("")
