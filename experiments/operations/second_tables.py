"""The second table that an analysis names on the server: a study by its slug, or `upload:N`. Never a path."""

from __future__ import annotations

from typing import TYPE_CHECKING

from analysis.sources import SOURCES
from experiments.models.study import Study
from experiments.operations.judgments import judgments_frame
from experiments.operations.scheduling import is_final
from experiments.operations.validating import validate_if_due

if TYPE_CHECKING:
    import pandas as pd


def study_table(study: Study) -> pd.DataFrame:
    """Every row, for the analysis's runner to choose from."""
    validate_if_due(study)
    study = Study.objects.get(pk=study.pk)
    table = judgments_frame(study, SOURCES)
    if (table["source"] == "human").any() and not is_final(study):
        table.attrs["warnings"] = [
            f"The study '{study.slug}' is neither full nor closed, so this may change."
        ]
    return table
