"""The flow figure: how many participations each rule leaves."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from analysis.prose import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LABELS = {
    "checks": "Accuracy on checks",
    "first_per_participant": "Repeat participation",
    "first_per_list": "Surplus on a list",
    "same_answer": "The same answer throughout",
    "control_mean": "Mean in a control condition",
    "time_away": "Time away from the page",
    "rt_median": "Median response time",
    "rt_spread": "Spread of response times",
    "rt_trial": "Outlying response times",
    "rt_floor": "Response time floor",
    "peer_agreement": "Agreement with peers",
    "accuracy_model": "Modelled accuracy",
    "researcher": "Researcher's decision",
}
LEFT, RIGHT = 0.2, 0.45


def flow_size(counts: pd.DataFrame) -> tuple[float, float]:
    return 5.6, 0.7 + 0.8 * max(len(counts), 1)


def draw_flow(figure: Figure, *, counts: pd.DataFrame, total: int, noun: str) -> None:
    from analysis.plotting import COLOURS

    axes = figure.add_subplot(xlim=(0, 1), ylim=(max(len(counts), 1) + 0.3, -0.3))
    axes.set_axis_off()
    arrow = {"arrowstyle": "-|>", "color": "0.3", "shrinkA": 0, "shrinkB": 0}

    def box(x: float, y: float, text: str, colour: str, align: str = "center") -> None:
        frame = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": colour}
        axes.text(x, y, text, ha=align, va="center", bbox=frame, zorder=4)

    stages = [total, *counts["remaining"]] if len(counts) else [total, total]
    for level, remaining in enumerate(stages):
        text = f"{remaining:,}" if level else counted(remaining, noun)
        if level == len(stages) - 1:
            text = f"{counted(remaining, noun)} kept"
        box(LEFT, level, text, COLOURS[0])
        if level:
            axes.annotate("", (LEFT, level - 0.17), (LEFT, level - 1), arrowprops=arrow)
    for level, step in enumerate(counts.itertuples()):
        chunks = getattr(step, "excluded_chunks", 0)
        lost = bool(step.excluded or step.excluded_trials or chunks)
        details = [f"{step.excluded:,} excluded"] if step.excluded or not lost else []
        if step.excluded_trials:
            details.append(f"{counted(step.excluded_trials, 'trial')} dropped")
        if chunks:
            details.append(f"{counted(chunks, 'reading time')} dropped")
        if step.waiting:
            details.append(f"{step.waiting:,} waiting")
        if step.not_judged:
            details.append(f"{step.not_judged:,} not judged")
        axes.annotate("", (RIGHT - 0.012, level + 0.5), (LEFT, level + 0.5), arrowprops=arrow)
        text = f"{LABELS[step.rule]}\n{', '.join(details)}"
        box(RIGHT, level + 0.5, text, COLOURS[1] if lost else "0.6", "left")
