"""Stand-ins for participants' variables, so that a model can be described before there is data."""

import pandas as pd

from analysis.participants.names import QuestionKey
from analysis.prose import Z_ENDING
from analysis.pydantic_faults import parse
from analysis.registry import get_analysis
from experiments.spec.schema.blocks import QuestionnaireBlock
from experiments.spec.schema.study import PlannedAnalysis, StudySpec


def with_stand_ins(rows: pd.DataFrame, spec: StudySpec, planned: PlannedAnalysis) -> pd.DataFrame:
    """Add the z-scores and answers that the analysis names. An answer varies only between people."""
    named = set(parse(get_analysis(planned.analysis).settings, planned.settings).named_columns())
    named -= set(rows.columns)
    added = {name: rows["response"] + ".5" for name in named if name.endswith(Z_ENDING)}
    turn = rows.groupby("participant").ngroup()
    for block in spec.blocks:
        for question in block.questions if isinstance(block, QuestionnaireBlock) else ():
            asked = QuestionKey(block.name, question.name)
            scale = question.asking.task_type.scale()
            if scale.level == "nominal":
                answers = question.accept or list(scale.categories) or ["a", "b"]
            else:
                answers = list(scale.categories) or [str(number) for number in range(20, 40)]
            for name in named & {asked.name, asked.full_name}:
                added[name] = (turn % len(answers)).map(dict(enumerate(answers)))
    return rows.assign(**added)
