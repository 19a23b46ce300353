"""How a model's answers came out, in a few figures."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from analysis.prose import counted, listed
from experiments.operations.model_respondents.runs import Run
from experiments.task_types.base import Judgment
from experiments.task_types.model_answers.columns import OUTCOME, REVISION
from experiments.task_types.model_answers.scored import CUT

WORDS = {"tie": "tied", "cut_off": "cut off", "too_long": "too long to be asked"}


@dataclass(frozen=True)
class Outcomes:
    label: str
    words: str
    warnings: list[str]


def outcomes_of(run: Run, numbers: Sequence[int], warnings: Iterable[str]) -> Outcomes:
    """Summarise the answers to these stimuli, including answers from earlier runs."""
    names = {run.questions.stimuli[each].key for each in numbers}
    outcomes, marks, revisions, cut = Counter[str](), Counter[int | None](), set[str](), 0
    for name, rows in run.answers().values_list("stimulus__name", "judgments").iterator():
        for row in (Judgment(*each) for each in rows if name in names):
            details = row.details or {}
            outcomes[details.get(OUTCOME.name, "answered")] += 1
            marks[row.correct] += 1
            revisions.add(details.get(REVISION.name, ""))
            cut += details.get(CUT.name) or 0
    words = [counted(outcomes.total(), "judgment")]
    if marked := marks[0] + marks[1]:
        words.append(f"{marks[1]:,} of {marked:,} correct ({marks[1] / marked:.1%})")
    words += [f"{count:,} {WORDS.get(name, name)}" for name, count in outcomes.items() if name != "answered"]
    notes = list(warnings)
    if numbers and not outcomes:
        notes.append(
            f"No stimulus has what {run.label} needs, such as gold ratings, so it was asked nothing."
        )
    if cut:
        notes.append(f"{counted(cut, 'passage')} had to be cut to fit the model. See the column {CUT.name}.")
    if outcomes["cut_off"]:
        notes.append(
            "Some replies were cut off before they gave an answer. For longer ones, raise max_tokens."
        )
    if len(seen := sorted(revisions - {""})) > 1:
        notes.append(f"The endpoint answered as {listed(seen[:3])}. See the column {REVISION.name}.")
    return Outcomes(run.label, ", ".join(words), notes)
