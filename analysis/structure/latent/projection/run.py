"""The `projection` analysis: inferring words' features from their ratings in frames."""

import numpy as np
import pandas as pd

from analysis.base import PERSON_COLUMNS, Context
from analysis.columns import as_labels, lookalikes, natural_order, need_column
from analysis.errors import FlorpError
from analysis.messages import Message, setting
from analysis.prose import counted, listed, spoken
from analysis.results import Result
from analysis.structure.from_table import main_subset, read_ratings
from analysis.structure.latent.chain import Model
from analysis.structure.latent.fitting import fit
from analysis.structure.latent.projection.declaration import ProjectionSettings
from analysis.structure.latent.projection.ordinal import OrdinalResponse
from analysis.structure.latent.projection.rating_moves import RatingState
from analysis.structure.latent.settings import feature_counts
from analysis.structure.latent.summaries import Labels, result_of

MOST_POINTS = 21
MOST_RATINGS = 500_000
MOST_CELLS = 100_000
MOST_LABELS = 5000


def run(table: pd.DataFrame, settings: ProjectionSettings, context: Context) -> Result:
    warnings: list[str] = []
    rater_column = need_column(table, settings.rater, PERSON_COLUMNS, "the raters", "rater")
    settings = settings.model_copy(update={"rater": rater_column})
    ratings = _ratings(table, settings, context, warnings)
    levels = {name: natural_order(ratings[name].unique()) for name in ("row", "column", "rater")}
    points = np.sort(ratings["value"].unique())
    _check_size(levels, len(points), len(ratings), settings)
    codes = [pd.Index(labels).get_indexer(ratings[name]) for name, labels in levels.items()]
    # Sorted, so that the order of the table's lines changes nothing.
    coded = np.array([*codes, np.searchsorted(points, ratings["value"])])
    row, column, rater, rating = coded[:, np.lexsort(coded[::-1])]
    rows, columns, raters = map(len, levels.values())
    response = OrdinalResponse((rows, columns), row * columns + column, rater, rating, len(points))

    models = [
        Model(RatingState, response, count, settings.sweeps or 1000 + 200 * count)
        for count in feature_counts(settings.features)
    ]
    result = result_of(
        fit(models, settings.chains, settings.seed, context),
        Labels(levels["row"], levels["column"]),
        settings,
    )
    result.summary |= {"ratings": len(ratings), "rows": rows, "columns": columns, "raters": raters}
    result.settings["rater"] = rater_column
    result.warnings[:0] = warnings
    result.paragraph = (
        f"White's (2015) non-negative projection model was fitted to {counted(len(ratings), 'rating')} of "
        f"{rows:,} levels of {spoken(settings.row)} by {columns:,} of {spoken(settings.column)}, from "
        f"{counted(raters, 'rater')}. It has binary features, loadings with exponential priors, and an "
        f"ordinal logit response with each rater's own cutpoints. {result.paragraph}"
    )
    return result


def _ratings(
    table: pd.DataFrame, settings: ProjectionSettings, context: Context, warnings: list[str]
) -> pd.DataFrame:
    named = {
        name: need_column(table, getattr(settings, name), (), f"the {name}s", name)
        for name in ("row", "column", "rater", "value")
    }
    if len(set(named.values())) < len(named):
        raise FlorpError(
            "{--row}, {--column}, {--rater} and {--value} must name four different columns.",
            code="column_twice",
        )
    labels = [settings.row, settings.column]
    subset, _ = main_subset(
        table, context.study, lambda each: each.rows[labels].notna().any().all(), warnings
    )
    ratings = pd.DataFrame({name: as_labels(subset.rows[named[name]]) for name in ("row", "column", "rater")})
    for name in ratings:
        warnings += lookalikes(ratings[name].rename(named[name]))
    ratings["value"] = read_ratings(subset, settings.value, settings.order, warnings)
    lacking = ratings.isna()
    names = listed([f"'{named[name]}'" for name in ratings if lacking[name].any()])
    if (incomplete := lacking.any(axis="columns")).all():
        raise FlorpError(
            "No rating is complete, because of empty cells in {names}. Name other columns.",
            code="all_rows_missing",
            names=names,
        )
    if incomplete.any():
        warnings.append(
            Message(
                "Left out {ratings} for empty cells in {names}.",
                code="missing_left_out",
                severity="note",
                ratings=counted(int(incomplete.sum()), "rating"),
                names=names,
            )
        )
    return ratings[~incomplete]


def _check_size(
    levels: dict[str, list[str]], points: int, ratings: int, settings: ProjectionSettings
) -> None:
    for name in ("row", "column"):
        if not 2 <= len(levels[name]) <= MOST_LABELS:
            raise FlorpError(
                "Column '{column}' has {levels}, but the model takes 2 to {most_labels:,}. Name another "
                "with {setting}.",
                code="too_many_labels",
                column=getattr(settings, name),
                levels=counted(len(levels[name]), "level"),
                most_labels=MOST_LABELS,
                setting=setting(name),
            )
    if not 2 <= points <= MOST_POINTS:
        raise FlorpError(
            "Column '{value}' has {values}, but the model takes a scale of 2 to {most_points} points. Round "
            "a slider's values, or name another column with {--value}.",
            code="bad_scale",
            value=settings.value,
            values=counted(points, "different value"),
            most_points=MOST_POINTS,
        )
    cells = len(levels["row"]) * len(levels["column"])
    if ratings > MOST_RATINGS or cells > MOST_CELLS:
        raise FlorpError(
            "There are {ratings:,} ratings in {cells:,} cells, but the limits are {most_ratings:,} and "
            "{most_cells:,}. Choose fewer rows with {--where}.",
            code="too_many_ratings",
            ratings=ratings,
            cells=cells,
            most_ratings=MOST_RATINGS,
            most_cells=MOST_CELLS,
        )
