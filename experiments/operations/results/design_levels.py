"""The factors and levels of a study or an uploaded table, from which a form offers conditions."""

from typing import Any

from analysis.participants.names import QuestionKey, names_for
from experiments.models.study import Study
from experiments.models.upload import Upload
from experiments.operations.judgments.participant_variables import questions_asked
from experiments.operations.judgments.table import column_names
from experiments.operations.results.uploads import MOST_BYTES_UNPACKED
from experiments.operations.study_design import design_of
from experiments.spec.schema.questionnaire import Question


def design_levels(holder: Study | Upload) -> list[dict[str, Any]]:
    """Return each block's `name`, `factors` and `levels`. A table is one block, whose factors are unknown."""
    from analysis.formats.tables import parse_table
    from analysis.mixed.formula.offered_levels import offered_levels

    if isinstance(holder, Upload):
        options: dict[str, Any] = {"encoding": holder.encoding or None, "sheet": holder.sheet or None}
        table = parse_table(bytes(holder.content), holder.name, max_bytes=MOST_BYTES_UNPACKED, **options)
        if "kind" in table and (table["kind"] == "target").any():
            table = table[table["kind"] == "target"]
        return [{"name": "", "factors": [], "levels": offered_levels(table)}]
    design = design_of(holder)
    targets = design.lists[design.lists["kind"] == "target"]
    factors = {each.block: each.factors for each in design.questions if not each.question}
    answers = _choices(holder)
    return [
        {"name": block, "factors": factors.get(str(block), ()), "levels": answers | offered_levels(rows)}
        for block, rows in targets.groupby("block", sort=False)
    ]


def _choices(study: Study) -> dict[str, list[str]]:
    """The choices of each questionnaire's question, by its column, since they too can be a factor."""
    asked = {QuestionKey(block, question.name): question for block, question in questions_asked(study)}
    return {
        name: question.choices
        for key, name in names_for(asked, column_names(study)).items()
        if isinstance(question := asked[key], Question) and question.choices
    }
