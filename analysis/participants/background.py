"""Sentences on who the participants were. They quote no typed answer."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from analysis.columns import as_numbers, as_text, first_present, fold, is_numeric
from analysis.participants.answers import answers_in
from analysis.prose import listed, number

AGE = re.compile(r"age([ _-]?(in[ _-])?years)?")
FEWEST_NUMBERS = 3
"""The mean and range of fewer answers would give each of them away."""
LEAST_IDENTIFIER = 10_000
"""A number this long may be a postcode, a telephone number or a student's id."""
MOST_CHOICES = 8


class Wording(NamedTuple):
    text: str
    is_number: bool


def background(table: pd.DataFrame, questions: Mapping[tuple[str, str], Wording]) -> Iterator[str]:
    """Describe the answers to these questions, by block and name. Age comes first."""
    people = table["participant"].nunique()
    answers = sorted(answers_in(table).items(), key=lambda each: not AGE.fullmatch(fold(each[0].question)))
    for asked, rows in answers:
        rows = rows.dropna(subset="response").drop_duplicates("participant")
        if rows.empty or (wording := questions.get((asked.block, asked.question))) is None:
            continue
        silent = f"; {people - len(rows):,} gave no answer" if len(rows) < people else ""
        if asked.element:
            if chosen := int((as_text(rows["response"]) == "1").sum()):
                option = rows["element_text"].iloc[0]
                yield f"Asked “{wording.text}”, {chosen:,} of those kept chose “{option}”."
        elif wording.is_number:
            if figures := _figures(rows["response"]):
                is_age = AGE.fullmatch(fold(asked.question))
                lead = "ages" if is_age else f"answers to “{wording.text}”"
                yield f"Among those kept, {lead} ran {figures}{silent}."
        # Only a choice has an option, and its words are the researcher's.
        elif first_present(rows, "option"):
            yield f"Asked “{wording.text}”, {_counts(rows.dropna(subset='option')['response'])}{silent}."


def _figures(answers: pd.Series) -> str:
    if not is_numeric(answers) or len(values := as_numbers(answers).dropna()) < FEWEST_NUMBERS:
        return ""
    if values.abs().max() >= LEAST_IDENTIFIER:
        return ""
    low, high = (f"{end:g}".replace("-", "−") for end in (values.min(), values.max()))
    return f"from {low} to {high} (M = {number(values.mean(), 1)}, SD = {number(values.std(), 1)})"


def _counts(answers: pd.Series) -> str:
    counts = as_text(answers).value_counts()
    said = [
        f"{count:,} {'' if place else 'of those kept answered '}“{answer}”"
        for place, (answer, count) in enumerate(counts.head(MOST_CHOICES).items())
    ]
    rest = int(counts.iloc[MOST_CHOICES:].sum())
    return listed([*said, f"{rest:,} something else"] if rest else said)
