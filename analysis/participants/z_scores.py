"""Each judgment's z-score among its participant's, exactly as `describe` works them out."""

import numpy as np
import pandas as pd

from analysis.base import PERSON_COLUMNS
from analysis.columns import need_column
from analysis.describe.declaration import DescribeSettings
from analysis.describe.judgments import prepare
from analysis.describe.run import add_scores
from analysis.design import StudyDesign
from analysis.errors import FlorpError
from analysis.messages import Message, as_message
from analysis.rows.rows_to_analyse import counted_rows
from analysis.rows.subsets import split_subsets

ABOUT_SCORES = ("scores_from_fillers", "no_scores_between_people")


def z_scores(
    table: pd.DataFrame, value: str, study: StudyDesign | None, notes: list[str], keep_excluded: bool
) -> pd.Series:
    """A score for each target and filler that counts, within its block and question. Others get NaN."""
    if table.empty:
        return pd.Series(np.nan, table.index)
    person = need_column(table, None, PERSON_COLUMNS, "who judged", "participant")
    settings = DescribeSettings(value=value, level=None if value == "response" else "interval")
    scores, causes = pd.Series(np.nan, table.index), list[str]()
    for rows in counted_rows(table, keep_excluded):
        subsets = [
            each
            for each in split_subsets(rows, study)
            if each.kind in ("target", "filler") and each.rows[value].notna().any()
        ]
        described = [prepare(each, person, settings) for each in subsets if not each.is_free_text]
        add_scores(described, settings.ridit)
        for each in described:
            for frame in (each.frame, each.unplaced):
                if frame is not None and "z" in frame:
                    scores.loc[frame.index] = frame["z"]
            causes += [note for note in each.warnings if as_message(note).code in ABOUT_SCORES]
        if described and not any("z" in each.frame for each in described) and not causes:
            causes.append(
                Message("'{column}' holds labels, which have no z-scores.", code="no_z_scores", column=value)
            )
    if causes and scores.isna().all():
        raise FlorpError(as_message(causes[0]).as_severity("fault"))
    notes += dict.fromkeys(causes)
    return scores
