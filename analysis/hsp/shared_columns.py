"""Reading the columns that the HSP analyses share."""

from collections.abc import Sequence

import pandas as pd

from analysis.columns import as_labels, lookalikes, require
from analysis.describe.judgments import RESULT_COLUMNS
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import counted
from analysis.rows.factors import design_factors
from analysis.rows.subsets import Subset

NO_LEVEL = "(none)"
NO = ("0", "0.0", "false", "no")
YES = ("1", "1.0", "true", "yes")
RESERVED_NAMES = RESULT_COLUMNS | {
    *("participant", "participation", "item", "verb", "items", "rank", "word", "count", "lemma", "rated"),
    *("accurate", "nonverb", "nonverb_rate", "nonverb_ci_low", "nonverb_ci_high", "lemma_accuracy", "coded"),
    *("informativity_score", "similarity", "true_similarity", "rating", "z", "ridit", "score", "other"),
    *("correlation", "slope", "se", "unrated", "commonest", "pairs", "sittings", "unit", "is_novel"),
}
"""Column names that results use. A factor or item column with such a name is shown as item_<name>."""


def shown(column: str) -> str:
    return f"item_{column}" if column in RESERVED_NAMES else column


def words(cells: pd.Series) -> pd.Series:
    """Normalise words for comparison, by lowering their case and removing extra spaces."""
    plain = as_labels(cells).str.strip().str.replace(r"\s+", " ", regex=True).str.lower()
    return plain.mask(plain == "")


def marks(cells: pd.Series) -> pd.Series:
    """Read yes-or-no cells as 1, 0 or NaN, in any spelling that R, pandas or a spreadsheet writes."""
    plain = words(cells).replace("na", None)
    if len(wrong := cells[plain.notna() & ~plain.isin([*YES, *NO])]):
        raise FlorpError(
            "Column '{name}' needs 1 or 0, but row {row} holds '{wrong}'. Correct it, or leave the cell "
            "empty.",
            code="not_one_or_zero",
            name=cells.name,
            row=wrong.index[0],
            wrong=wrong.iloc[0],
        )
    return plain.isin(YES).astype(float).where(plain.notna())


def note_missing(count: int, what: str, notes: list[str]) -> None:
    if count:
        template = f"Left out {{rows}} with a missing {what}."
        notes.append(Message(template, code="missing_left_out", severity="note", rows=counted(count, "row")))


def read_factors(
    subset: Subset, named: Sequence[str], usual: Sequence[str], groups: Sequence[str | None], notes: list[str]
) -> tuple[list[str], pd.DataFrame]:
    """Return the factors' column names, and their levels under `shown` names. `groups` cannot be factors."""
    rows = subset.rows
    require(rows, *named)
    if both := [name for name in named if name in groups]:
        raise FlorpError(
            "Results are given for each '{both}' already, so leave it out of {--factors}.",
            code="group_as_factor",
            both=both[0],
        )
    names = list(dict.fromkeys(named))
    if not names:
        designed = [name for name in design_factors(subset) if name not in groups]
        standard = [name for name in usual if name in rows and name not in groups]
        # In a plain table, `condition` is often just the usual factors joined together.
        chosen = standard if standard and designed in ([], ["condition"]) else designed
        names = [name for name in chosen if rows[name].nunique() > 1]
    levels = pd.DataFrame({name: as_labels(rows[name]).fillna(NO_LEVEL) for name in names}, index=rows.index)
    for name in names:
        notes += lookalikes(levels[name])
    return names, levels.rename(columns=shown)
