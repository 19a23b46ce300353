"""Which analyses fit a study or an uploaded table, so that a form can offer them first."""

from analysis.registry import ANALYSES, get_analysis
from experiments.models.study import Study
from experiments.models.upload import Upload
from experiments.operations.jobs.scheduling import columns_of, planned_analyses
from experiments.task_types.capabilities import Reporting


def fitting_analyses(holder: Study | Upload) -> list[str]:
    """The planned analyses, those that the tasks name, and those whose usual columns are there."""
    names = set()
    if isinstance(holder, Study):
        names |= {each.analysis for each in planned_analyses(holder.spec).values()}
        for asking in (each for block in holder.spec.task_blocks for each in block.askings):
            names.update(Reporting(asking.task_type).further_analyses())
    columns = {name.strip().casefold() for name in columns_of(holder)}
    return [
        name
        for name in ANALYSES
        if name in names or any(columns.issuperset(usual) for usual in get_analysis(name).usual_columns)
    ]
