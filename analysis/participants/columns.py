"""Participants' variables as columns: their questionnaire answers, and z-scores such as `response_z`.

A column is added only when it is named, so a table is otherwise left exactly as it was.
"""

from collections.abc import Iterable

import pandas as pd

from analysis.base import PERSON_COLUMNS
from analysis.columns import as_text, first_present, fold
from analysis.design import StudyDesign
from analysis.errors import FlorpError
from analysis.messages import Message, as_message
from analysis.participants.answers import answers_in, participation_column
from analysis.participants.names import QuestionKey, names_for
from analysis.prose import Z_ENDING, listed, spoken


def with_participant_columns(
    table: pd.DataFrame,
    named: Iterable[str],
    study: StudyDesign | None,
    notes: list[str],
    keep_excluded: bool = False,
) -> pd.DataFrame:
    """Add those of the `named` columns that the table lacks and can give. Do this before any filter."""
    if not (named := list(dict.fromkeys(named))):
        return table
    answers, added = answers_in(table), {}
    names = names_for(answers, map(str, table.columns))
    headers = {fold(header): header for header in table.columns}
    for name in named:
        asked = [each for each in answers if fold(name) in (fold(each.name), fold(each.full_name))]
        if name in table.columns:
            notes += [_hidden(name, names[each]) for each in asked]
        elif len(asked) > 1:
            raise FlorpError(
                "Several questionnaires ask '{name}'. Name one of the columns {columns}.",
                code="which_questionnaire",
                name=name,
                columns=listed([names[each] for each in asked]),
            )
        elif asked:
            added[name] = _beside_each_row(table, answers, asked[0])
        elif name.endswith(Z_ENDING) and (value := headers.get(fold(name.removesuffix(Z_ENDING)))):
            from analysis.participants.z_scores import z_scores

            added[name] = z_scores(table, value, study, notes, keep_excluded)
    whole = pd.concat([table, pd.DataFrame(added)], axis="columns") if added else table
    if any(name.endswith(Z_ENDING) for name in added):
        notes += _effects_that_scores_remove(whole, [name for name in named if name in whole.columns])
    return whole


def method_sentences(added: Iterable[str], notes: Iterable[str]) -> list[str]:
    """What a paper's methods must say of these added columns. `notes` has what adding them noted."""
    is_anchored = any(as_message(note).code == "scores_from_fillers" for note in notes)
    return [
        Message(
            "Each participant's values of {value} were z-scored over {basis}.",
            code="z_scores",
            severity="note",
            value=spoken(name.removesuffix(Z_ENDING)),
            basis="the fillers that all groups shared"
            if is_anchored
            else "a block's targets and any fillers",
        )
        for name in added
        if name.endswith(Z_ENDING)
    ]


def _beside_each_row(
    table: pd.DataFrame, answers: dict[QuestionKey, pd.DataFrame], asked: QuestionKey
) -> pd.Series:
    participations = as_text(table[participation_column(table)])
    return as_text(answers[asked]["response"]).reindex(participations).set_axis(table.index)


def _hidden(name: str, column: str) -> Message:
    template = (
        "'{name}' is the table's own column. The answers to the question of that name are in '{column}'."
    )
    return Message(template, code="question_hidden", name=name, column=column)


def _effects_that_scores_remove(table: pd.DataFrame, named: list[str]) -> list[str]:
    person = first_present(table, *PERSON_COLUMNS)
    others = [name for name in named if name not in (*PERSON_COLUMNS, "participation")]
    between = [
        name
        for name in others
        if table[name].ndim == 1 and table[name].nunique() > 1 == table.groupby(person)[name].nunique().max()
    ]
    template = (
        "People differ in {columns}, and z-scores give everyone the same mean. So a main effect of that "
        "says little: test it on the raw values."
    )
    return [Message(template, code="between_on_z_scores", columns=listed(between))] if between else []
