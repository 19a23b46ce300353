"""Power for a further experiment, simulated from one region's times."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.base import Context
from analysis.errors import FlorpError
from analysis.messages import Message, as_message
from analysis.power.declaration import Power, PowerSettings
from analysis.reading_times.declaration import ALPHA, ReadingTimesSettings
from analysis.reading_times.models import LOG_TIME, RegionModel, as_log_difference
from analysis.results import Result

UNCERTAIN = (
    "The data cannot tell {terms} from zero, so no sample size follows. To plan for the smallest effect that "
    "matters, give it in {--effects-ms}."
)


def simulate_power(
    model: RegionModel, effects: pd.DataFrame, settings: ReadingTimesSettings, context: Context
) -> Result:
    """Run the analysis `power` on the region's log times, at the level that its tests must reach."""
    centre, sigma = float(model.rows[LOG_TIME].mean()), model.fit.sigma
    sizes = {term: as_log_difference(ms, centre) / sigma for term, ms in settings.effects_ms.items()}
    # A term's several differences are simulated as one joint test, so only the terms count.
    tests = len(effects[["region", "term"]].drop_duplicates())
    own = PowerSettings(
        **settings.model_dump(include={"participants", "items", "simulations", "seed"}),
        effects=sizes,
        pilot=True,
        family="gaussian",
        value=LOG_TIME,
        factors=model.default.factors,
        alpha=ALPHA if model.region == settings.critical else float(f"{ALPHA / tests:.2g}"),
    )
    bare = Context(progress=context.progress, map=context.map, expect=context.expect)
    # `power` subtracts the first level from the last, so this gives its effects the same signs as here.
    turned = {name: model.rows[name].cat.categories[::-1] for name in own.factors}
    rows = model.rows.assign(
        **{name: model.rows[name].cat.reorder_categories(turned[name]) for name in turned}
    )
    try:
        result = Power().run(rows.reset_index(drop=True), own, bare)
    except FlorpError as error:
        if error.message.code not in ("pilot_too_small", "pilot_lacks_conditions", "unsound_pilot"):
            raise
        raise FlorpError(
            "The times at '{region}' are too few to simulate from. Collect more, or use {analysis power}.",
            code=error.message.code,
            region=model.region,
        ) from None
    power = result.tables["power"]
    power.insert(2, "effect_ms", 2 * np.exp(centre) * np.sinh(power["effect"] * sigma / 2))
    warnings = [
        Message(UNCERTAIN, code=each.code, **each.values) if each.code == "pilot_effect_uncertain" else each
        for each in map(as_message, result.warnings)
        # Excluded trials make more lists of the pilot than the study has.
        if each.code != "unequal_lists"
    ]
    lead = f"For power at “{model.region}”, one residual SD is about {np.exp(centre) * sigma:.0f} ms."
    return replace(result, warnings=list(warnings), paragraph=f"{lead} {result.paragraph}")
