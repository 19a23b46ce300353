from analysis.base import Analysis
from analysis.validation.settings import ValidationSettings


class Validation(Analysis[ValidationSettings]):
    """Who and which trials the exclusion rules leave out, and why."""

    settings = ValidationSettings
    title = "Exclusions"
    topic = "exclusions"
    sees_excluded = True
    sees_repeats = True
