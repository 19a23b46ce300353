"""Each participant's questionnaire answers, from the rows of a judgments table."""

import pandas as pd

from analysis.columns import as_text, first_present
from analysis.participants.names import QuestionKey


def participation_column(table: pd.DataFrame) -> str | None:
    return first_present(table, "participation", "participant")


def answers_in(table: pd.DataFrame) -> dict[QuestionKey, pd.DataFrame]:
    """For each question, its rows, indexed by `participation_column`. Of two answers, the later counts."""
    is_readable = {"kind", "question", "response"} <= set(table.columns) and table.columns.is_unique
    if not (is_readable and (who := participation_column(table))):
        return {}
    rows = table[(table["kind"] == "questionnaire").fillna(False)].dropna(subset=["question", who])
    rows = rows.set_axis(as_text(rows[who]))
    keys = [
        as_text(rows[key]).fillna("").to_numpy() if key in rows else [""] * len(rows)
        for key in QuestionKey._fields
    ]
    groups = rows.groupby([pd.Index(each, dtype="str") for each in keys], sort=False)
    return {QuestionKey(*key): own[~own.index.duplicated(keep="last")] for key, own in groups}
