"""Describing, before there is any data, how reading times will be analysed."""

import pandas as pd

from analysis.base import Context, Intention
from analysis.mixed.intention import SIMPLIFICATION
from analysis.prose import counted, listed
from analysis.reading_times.declaration import ALPHA, ReadingTimesSettings
from analysis.reading_times.exclusions import rules


def intention(table: pd.DataFrame, settings: ReadingTimesSettings, context: Context) -> Intention:
    left_out = listed([f"{rule.unit}s {rule.words}" for rule in rules(settings.limits)])
    after = f", and at the {counted(settings.spillover, 'chunk')} after it" if settings.spillover else ""
    details = [
        f"Where they apply, these are left out, in turn: {left_out}.",
        f"There is a model at each named region{after}. If none is named, there is one at each position.",
        "Each starts with every random slope that the design allows (Barr et al., 2013).",
        SIMPLIFICATION,
    ]
    if names := settings.all_covariates:
        details.append(f"The times are first adjusted for {listed(names)}, by one model of all chunks.")
    if settings.critical:
        details.append(
            f"The critical region is “{settings.critical}”. Its tests are not corrected for the others."
        )
    which = "other " if settings.critical else ""
    details.append(f"All {which}t tests are corrected together by Holm's method, at α = {ALPHA}.")
    return Intention("Linear mixed models of log reading time.", details)
