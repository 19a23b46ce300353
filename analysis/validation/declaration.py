"""The analysis `validation`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from analysis.base import Analysis, Context
from analysis.validation.settings import ValidationSettings

if TYPE_CHECKING:
    import pandas as pd

    from analysis.results import Result


class Validation(Analysis[ValidationSettings]):
    """Who and which trials the exclusion rules leave out, and why."""

    settings = ValidationSettings
    title = "Exclusions"
    topic = "exclusions"
    sees_excluded = True

    def run(self, table: pd.DataFrame, settings: ValidationSettings, context: Context) -> Result:
        from analysis.validation.defaults import with_defaults
        from analysis.validation.run import report
        from analysis.validation.sample import Sample

        return report(Sample.of(table, with_defaults(settings, table, context.study)), context)
