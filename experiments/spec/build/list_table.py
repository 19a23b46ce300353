"""A study's lists as one table, and its design as analyses see it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from analysis.design import StudyDesign
from analysis.lazy_imports import pd
from experiments.spec.build.blanks import asks_for_words, blanks_of, passages_of
from experiments.spec.build.script import ListContents, Script
from experiments.spec.build.stimuli import Stimulus
from experiments.spec.schema.study import StudySpec
from experiments.task_types.capabilities import Reporting


def list_table(script: Script, stimuli: Sequence[Stimulus], lists: Sequence[ListContents]) -> pd.DataFrame:
    """Return a row for each trial of each list. Cells are text, and named as in the judgments table."""
    own = script.own_columns()
    rows = []
    for stimulus in stimuli:
        cells = script.own_cells(stimulus)
        fields = [stimulus.block, stimulus.kind, stimulus.key, stimulus.item, stimulus.condition]
        rows.append(fields + [cells.get(name, "") for name in own])
    table = pd.DataFrame(rows, columns=["block", "kind", "stimulus", "item", "condition", *own], dtype="str")
    placed = [
        (str(offset + 1), number)
        for offset, contents in enumerate(lists)
        for _, numbers in contents
        for number in numbers
        if stimuli[number].kind != "questionnaire"
    ]
    table = table.iloc[[number for _, number in placed]].reset_index(drop=True)
    table.insert(0, "list", pd.Series([name for name, _ in placed], dtype="str"))
    return table


def study_design(
    spec: StudySpec, script: Script, stimuli: Sequence[Stimulus], lists: Sequence[ListContents]
) -> StudyDesign:
    typed = stimuli if asks_for_words(script.task_blocks) else []
    return StudyDesign(
        slug=spec.slug,
        title=spec.title,
        questions=tuple(script.questions()),
        lists=list_table(script, stimuli, lists),
        participants_per_list=spec.participants_per_list,
        list_count=len(lists),
        settings={
            name: settings
            for block in script.task_blocks
            for name, settings in Reporting(block.task_type).analysis_settings().items()
        },
        blanks={(each.key, name): blank for each in typed for name, blank in blanks_of(script, each).items()},
        passages=partial(passages_of, script, stimuli),
        figures=spec.figures,
    )
