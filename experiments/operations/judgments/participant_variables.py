"""What a study knows of each participant: their questionnaire answers, and their z-scores."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from django.db.models import Q

from analysis.formats.writers import Column
from analysis.participants.names import QuestionKey, names_for
from analysis.prose import Z_ENDING
from experiments.models.study import Study
from experiments.operations.judgments.table import JudgmentsTable, column_names
from experiments.operations.version_content import script_of
from experiments.spec.schema.blocks import QuestionnaireBlock
from experiments.spec.schema.questionnaire import AnyQuestion

if TYPE_CHECKING:
    import pandas as pd

SCORED = {"response": "rating", "rt_ms": "response time"}


def questions_asked(study: Study) -> Iterator[tuple[str, AnyQuestion]]:
    """Each questionnaire's name with each of its questions, from the first version to the last."""
    for version in study.versions.defer("frozen").order_by("number"):
        for block in script_of(version).blocks:
            if isinstance(block, QuestionnaireBlock):
                yield from ((block.name, question) for question in block.questions)


def typed_questions(study: Study) -> set[tuple[str, str]]:
    """The block and name of each question that took free text in any version."""
    return {(block, each.name) for block, each in questions_asked(study) if each.is_typed}


def number_questions(study: Study) -> set[tuple[str, str]]:
    """The block and name of each question that took a number in every version."""
    asked = [
        ((block, each.name), each.asking.task_type.scale().level != "nominal")
        for block, each in questions_asked(study)
    ]
    return {key for key, _ in asked} - {key for key, is_number in asked if not is_number}


def participant_columns(study: Study) -> dict[str, Column]:
    """The columns that an analysis, a filter or an export gets by naming them."""
    own, typed, numbers = column_names(study), typed_questions(study), number_questions(study)
    texts = {QuestionKey(block, question.name): question.text for block, question in questions_asked(study)}
    columns = [
        Column(name, "number" if asked[:2] in numbers else "text", asked[:2] in typed, texts[asked])
        for asked, name in names_for(texts, own).items()
    ]
    columns += [
        Column(name + Z_ENDING, "number", meaning=f"The {what} as a z-score among the participant's own.")
        for name, what in SCORED.items()
    ]
    return {each.name: each for each in columns if each.name not in own}


class _Questionnaires(JudgmentsTable):
    """Only the questionnaires' rows, which are few even in a large study."""

    def __init__(self, study: Study, sources: Collection[str], only: Q | None) -> None:
        super().__init__(study, sources, only=only)
        self._answers = self._answers.filter(stimulus__kind="questionnaire")  # type: ignore[assignment]


def questionnaire_frame(study: Study, sources: Collection[str], only: Q | None = None) -> pd.DataFrame:
    import pandas as pd

    table = _Questionnaires(study, sources, only)
    rows = [row for batch in table.batches() for row in batch]
    return pd.DataFrame(rows, columns=[each.name for each in table.columns], dtype=object).astype("str")
