"""One model of every chunk's log time by its covariates, whose slopes then adjust the regions' times.

A region alone has too few words to estimate such slopes, and a covariate may differ only by condition there.
The model also has the conditions' differences at each region, so that the slopes take up none of them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.mixed.defaults.default_formula import FEW_LEVELS
from analysis.mixed.fit.fitting import Fit, estimate
from analysis.mixed.fit.model import build_model
from analysis.mixed.formula.matrices import independent_columns
from analysis.mixed.formula.terms import parse_formula
from analysis.mixed.inference.wald import Wald
from analysis.prose import listed
from analysis.reading_times.chunk_times import ChunkTimes
from analysis.reading_times.models import in_ms
from analysis.reading_times.regions import Regions

SPILLING = ("length", "frequency", "surprisal")
MOST_CELLS = 300


@dataclass(frozen=True)
class Covariates:
    table: pd.DataFrame
    """A row for each `covariate` and `lag`, which is 0 for the chunk's own and 1 for the previous chunk's."""
    values: pd.DataFrame
    """By chunk, a centred column for each row of `table`."""
    covariance: np.ndarray
    """The covariance matrix of the covariates' slopes."""
    fit: Fit


def fit_covariates(
    chunk_times: ChunkTimes,
    predictors: pd.DataFrame,
    regions: Regions,
    kept: pd.Series,
    spillover: int,
    tick: Callable[[], None],
    notes: list[str],
) -> Covariates:
    chunks = chunk_times.chunks
    tested = regions.members[regions.members["region"].isin(regions.tested)]
    _refuse_gaps(chunk_times, predictors, kept & chunks.index.isin(tested["chunk"]))
    usable = kept & predictors.notna().all(axis="columns")
    values, unknown = _with_lags(chunks, predictors, usable, spillover)
    others = pd.concat([_cells(chunks, tested, usable), unknown], axis="columns")[usable]
    # The slopes come last, so that one is dropped if the other columns hold it already.
    matrix = np.column_stack([np.ones(usable.sum()), others, values[usable]])
    independent = np.isin(np.arange(matrix.shape[1]), independent_columns(matrix))
    others, is_known = others.loc[:, independent[1 : 1 + others.shape[1]]], independent[1 + others.shape[1] :]
    if lost := [name for name, lag in values.columns[~is_known] if not lag]:
        raise FlorpError(
            "The effect of {names} cannot be told from those of the conditions and the other covariates. "
            "Leave it out of {--covariates}.",
            code="collinear_covariate",
            names=listed(lost),
        )
    values = values.loc[:, is_known]
    slopes = [f"x{at}" for at in range(values.shape[1])]
    scale = values[usable].std().to_numpy()
    table = pd.concat(
        [
            (values[usable] / scale).set_axis(slopes, axis="columns"),
            others.set_axis([f"z{at}" for at in range(others.shape[1])], axis="columns"),
        ],
        axis="columns",
    )
    fixed = " + ".join(table.columns)
    table = table.assign(log_rt=np.log(chunks["rt_ms"][usable]), **_groups(chunk_times, usable))
    formula = parse_formula(" + ".join([f"log_rt ~ {fixed}", *_random_terms(table, slopes)]))
    fit = estimate(build_model(table, formula, "gaussian"), tick=tick)
    if not fit.converged:
        notes.append(Message("The model of the covariates did not converge.", code="not_converged"))
    weights = np.eye(len(fit.names))[[fit.names.index(name) for name in slopes]] / scale[:, None]
    found = Wald(fit).table(weights)
    found = pd.concat([values.columns.to_frame(False, ["covariate", "lag"]), found], axis="columns")
    found = in_ms(found, float(table["log_rt"].mean()))
    return Covariates(found, values, weights @ fit.covariance @ weights.T, fit)


def _refuse_gaps(chunk_times: ChunkTimes, predictors: pd.DataFrame, needed: pd.Series) -> None:
    for name, values in predictors.items():
        if (missing := needed & values.isna()).any():
            raise FlorpError(
                "Row {row} has no {name}, and neither have {count:,} other chunks of the regions. Supply "
                "them, or leave that covariate out.",
                code="missing_covariate",
                row=chunk_times.rows.index[missing.idxmax()],
                name=name,
                count=missing.sum() - 1,
            )


def _with_lags(
    chunks: pd.DataFrame, predictors: pd.DataFrame, usable: pd.Series, spillover: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The centred covariates of each chunk and those before it, and 1 where there is no earlier one."""
    by_place = predictors.set_axis(pd.MultiIndex.from_frame(chunks[["trial", "element"]]))
    columns = {}
    for name in predictors:
        for lag in range(1 + spillover if name in SPILLING else 1):
            places = pd.MultiIndex.from_arrays([chunks["trial"], chunks["element"] - lag])
            columns[name, lag] = by_place[name].reindex(places).to_numpy()
    values = pd.DataFrame(columns)
    unknown = values.isna().astype(float).set_axis(range(len(columns)), axis="columns")
    return (values - values[usable].mean()).fillna(0), unknown


def _cells(chunks: pd.DataFrame, tested: pd.DataFrame, usable: pd.Series) -> pd.DataFrame:
    """For each region, a column for each condition but the first, centred within that region."""
    columns = []
    for _, inside in tested[usable[tested["chunk"]].to_numpy()].groupby("region")["chunk"]:
        levels = pd.get_dummies(chunks["condition"][inside], drop_first=True, dtype=float)
        columns.append((levels - levels.mean()).reindex(chunks.index, fill_value=0))
        if sum(each.shape[1] for each in columns) > MOST_CELLS:
            raise FlorpError(
                "With covariates, the regions and conditions can make {most} differences. Name fewer "
                "{--regions}.",
                code="too_many_regions",
                most=MOST_CELLS,
            )
    return pd.concat([chunks[[]], *columns], axis="columns")


def _groups(chunk_times: ChunkTimes, usable: pd.Series) -> dict[str, pd.Series]:
    chunks = chunk_times.chunks[usable]
    sentence = ["is_target", "item", "condition"]
    keys = {"participant": ["participant"], "item": sentence[:2], "word": [*sentence, "element", "text"]}
    return {name: chunks.groupby(columns, dropna=False).ngroup() for name, columns in keys.items()}


def _random_terms(table: pd.DataFrame, slopes: list[str]) -> list[str]:
    """Intercepts by person, item and word of a sentence, and uncorrelated slopes by person."""
    groups = [
        name for name in ("participant", "item", "word") if FEW_LEVELS <= table[name].nunique() < len(table)
    ]
    terms = [f"(1 | {name})" for name in groups]
    return terms + [f"(0 + {slope} | participant)" for slope in slopes if "participant" in groups]
