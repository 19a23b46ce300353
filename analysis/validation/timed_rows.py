"""Which rows a rule on times reads, so that it compares like with like and counts each time once."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.messages import Message
from analysis.prose import counted
from analysis.rows.trials import is_miss, is_repeat
from analysis.validation.rules import ReadsAnswers, RtFloor, RtTrial
from analysis.validation.sample import NEVER_JUDGED, Sample

CHOOSING_CHUNKS = {"question", "region", "element", "element_text"}


class Times(NamedTuple):
    times: pd.Series
    """Indexed by the rows' places in the table."""
    notes: list[str]


def read_times(rule: ReadsAnswers, sample: Sample) -> Times:
    """By default one time for each trial, that of its main question.

    The times of words and phrases are shorter. A floor applies to them only if the rule names them, rt_trial
    gives them fences of their own, and they describe a person only in the lack of other times.
    """
    rows = sample.trials(rule)
    if not (rule.question or CHOOSING_CHUNKS & set(rule.where)):
        rows = _first_questions(rows & ~sample.is_chunk, sample)
        chunks = sample.rows(rule) & sample.is_chunk & sample.undropped
        if chunks.any() and not isinstance(rule, RtFloor):
            chunks &= ~sample.kinds().isin(NEVER_JUDGED).to_numpy()
            timed = sample.number[sample.numbers(sample.settings.rt, rows).index]
            rows = rows | (chunks if isinstance(rule, RtTrial) else chunks & ~np.isin(sample.number, timed))
    times = sample.numbers(sample.settings.rt, rows)
    # The options of one answer have a row each, and one time.
    places = times.index.to_numpy()
    times = times[
        ~pd.DataFrame({"a": sample.part[places], "b": sample.questions[places]}).duplicated().to_numpy()
    ]
    repeats = is_repeat(sample.table).to_numpy()[times.index]
    note = Message(
        "{rule} passed over {times} from trials that were shown more than once.",
        code="repeats_left_out",
        severity="note",
        rule=rule.rule,
        times=counted(int(repeats.sum()), "time"),
        count=int(repeats.sum()),
    )
    return Times(times[~repeats], [note] if repeats.any() else [])


def _first_questions(rows: np.ndarray, sample: Sample) -> np.ndarray:
    """Of a trial's named questions, keep the one that the person was asked most often, or else first."""
    if sample.text("question")[rows].isna().all():
        return rows
    was_asked = sample.text("response").notna() | is_miss(sample.table)
    found = pd.DataFrame(
        {
            "participation": sample.block_participations,
            "question": sample.questions,
            "trial": sample.trial,
            "asked": was_asked.to_numpy(),
            "place": np.arange(len(rows)),
        }
    )[rows]
    found["asked"] &= ~found.duplicated(["trial", "question"])
    own = found.groupby(["participation", "question"])
    found = found.assign(asked=own["asked"].transform("sum"), place=own["place"].transform("min"))
    ranked = found.sort_values(["asked", "place"], ascending=[False, True])
    is_first = ranked["question"] == ranked.groupby("trial")["question"].transform("first")
    return np.isin(np.arange(len(rows)), ranked.index[is_first])
