from typing import Any

from analysis.formats.writers import Column
from experiments.models.model_run import ModelRun
from experiments.models.study import Study
from experiments.task_types.model_answers.columns import OUTCOME, REVISION, SETTINGS, score_column


def model_columns(study: Study) -> list[Column]:
    runs = list(
        ModelRun.objects.filter(participation__study=study).order_by("pk").values_list("options", "columns")
    )
    if not runs:
        return []
    scores = map(score_column, range(1, max(options for options, _ in runs) + 1))
    own = {fields[0]: Column(*fields) for _, columns in runs for fields in columns}
    return [*scores, OUTCOME, *own.values(), REVISION, SETTINGS]


def run_details(study: Study) -> dict[int, dict[str, Any]]:
    """Return the default cells of each model's rows, by the id of its participation."""
    return dict(ModelRun.objects.filter(participation__study=study).values_list("participation", "details"))
