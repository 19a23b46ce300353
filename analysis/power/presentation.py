"""The power curve, and the paragraph for a paper or a preregistration."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from analysis.mixed.output.words import model_name
from analysis.power.declaration import PowerSettings
from analysis.prose import counted, listed, spoken
from analysis.results import Figure, Result

MAX_PANELS = 9


def curve(power: pd.DataFrame, target: float) -> Figure:
    shown = power[power["effect"] != 0] if power["effect"].any() else power
    panels = [panel for _, panel in shown.groupby("term", sort=False)][:MAX_PANELS]
    caption = "Power by participants and items, with 95% Monte Carlo intervals. The target is dashed."
    size = (6.4 if len(panels) == 1 else 8.4, 0.6 + 3.2 * -(-len(panels) // 3))
    return Figure(caption, partial(_draw, panels, target), size)


def _draw(panels: list[pd.DataFrame], target: float, figure: Any) -> None:
    for index, panel in enumerate(panels):
        axes = figure.add_subplot(-(-len(panels) // 3), min(len(panels), 3), index + 1)
        across, apart = (
            ("participants", "items") if panel["participants"].nunique() > 1 else ("items", "participants")
        )
        axes.axhline(target, color="0.5", linestyle="--", linewidth=0.8)
        for number, (count, line) in enumerate(panel.groupby(apart)):
            axes.plot(line[across], line["power"], marker="osD^v<>"[number % 7], label=f"{count} {apart}")
            axes.fill_between(line[across], line["ci_low"], line["ci_high"], alpha=0.15, linewidth=0)
        axes.set(xlabel=across.capitalize(), ylabel="Power" if index % 3 == 0 else "", ylim=(0, 1.02))
        if panel[across].nunique() <= 10:
            axes.set_xticks(panel[across].unique())
        axes.set_title(f"{panel['term'].iloc[0]} = {_size(panel)} SD", fontsize=10)
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=min(len(labels), 4))


def sentences(result: Result, settings: PowerSettings, levels: Mapping[str, Sequence[str]]) -> Iterator[str]:
    summary, power = result.summary, result.tables["power"]
    yield (
        f"We simulated {counted(settings.simulations, 'experiment')} at each size from the study's lists, "
        f"and fitted to each a {model_name(summary['family'], None)} with every random slope that the "
        f"design allows, simplified where singular, testing at α = {f'{settings.alpha:g}'.removeprefix('0')}."
    )
    yield f"Sizes are in residual SDs{'' if summary['family'] == 'gaussian' else ' of the latent scale'}."
    if pairs := [
        f"{each[1]} − {each[0]} for {spoken(name)}" for name, each in levels.items() if len(each) == 2
    ]:
        yield f"Differences are {listed(pairs)}."
    if summary["basis"] == "stated":
        yield (
            f"Intercepts had an SD of {settings.participant_sd:g} by participant and {settings.item_sd:g} by "
            f"item, and slopes one of {settings.slope_sd:g}."
        )
    else:
        estimated = "effects and variances" if summary["basis"] == "pilot" else "variances"
        yield f"The {estimated} were estimated from pilot data."
    if "pilot_effect" in power and settings.cautious:
        yield from _safeguard_sentences(power)
    for term, needed in result.tables["needed"].groupby("term", sort=False):
        sizes = power[power["term"] == term]
        outcomes = "; it ".join(_outcome(row, sizes, settings.target) for row in needed.itertuples())
        yield f"With {_subject(term)} at {_size(sizes)}, power {outcomes}."
    if null := list(power.loc[power["effect"] == 0, "term"].unique()):
        rate = power.loc[power["effect"] == 0, "power"].mean()
        names = listed([spoken(term).replace(":", " × ") for term in null])
        yield f"Where no effect was simulated ({names}), {rate:.1%} of the tests were significant."


def _safeguard_sentences(power: pd.DataFrame) -> Iterator[str]:
    yield (
        "Since a pilot's effects are noisy, we planned for the lower end of each one's one-sided 80% "
        "confidence interval (safeguard power; Perugini, Gallucci and Costantini, 2014)."
    )
    for row in power.drop_duplicates("term").itertuples():
        lead = f"The pilot put {_subject(row.term)} at {_number(row.pilot_effect)}"
        if row.effect:
            yield f"{lead}, and we planned for {_number(row.effect)}."
        else:
            yield f"{lead}, too uncertain to plan for."


def _subject(term: str) -> str:
    name = spoken(term).replace(":", " × ")
    return f"the {name} interaction" if ":" in term else f"the effect of {name}"


def _outcome(needed: Any, sizes: pd.DataFrame, target: float) -> str:
    sizes, reached = sizes[sizes["items"] == needed.items], pd.notna(needed.participants)
    size = sizes[sizes["participants"] == needed.participants].iloc[0] if reached else sizes.iloc[-1]
    sample = f"{size['participants']:,} participants and {needed.items:,} items"
    interval = f"95% Monte Carlo interval {size['ci_low']:.0%} to {size['ci_high']:.0%}"
    verb = "reached" if reached else "fell short of"
    return f"{verb} {target:.0%} with {sample}, at {size['power']:.0%} ({interval})"


def _size(sizes: pd.DataFrame) -> str:
    return _number(sizes["effect"].iloc[0])


def _number(effect: float) -> str:
    return f"{effect:.2g}".replace("-", "−")
