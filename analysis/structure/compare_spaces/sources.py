"""Reading a space from saved pairs, a square matrix, features or judgments."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.columns import as_labels, as_numbers, as_ranks, first_present, fold, require
from analysis.design import StudyDesign
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.rows.subsets import order_if_needed, split_subsets
from analysis.structure.compare_spaces.declaration import CompareSpacesSettings
from analysis.structure.features import binary_columns, read_features
from analysis.structure.from_table import SCORES, complete_rows, distinct_labels, places_in, quoted
from analysis.structure.judgments import compared_columns, read_judgments
from analysis.structure.means import has_axes, read_means
from analysis.structure.settings import FEATURE_COLUMNS, MEASURES, SimilaritySettings, StructureSettings
from analysis.structure.space import Measure, Space, from_judgments, from_points, pair_means


def read_space(
    table: pd.DataFrame, settings: CompareSpacesSettings, study: StudyDesign | None, notes: list[str]
) -> Space:
    if (square := _square(table)) is not None:
        return _from_matrix(square, fold(table.columns[0]).rstrip("_"), notes)
    if all(name in table for name in FEATURE_COLUMNS):
        return _from_features(table, notes)
    if settings.value in table:
        require(table, settings.value)
        score, columns = settings.score, settings.model_dump(include={"rater", "value"})
        for subset in split_subsets(table, study):
            order = list(order_if_needed(subset.rows[settings.value], settings.order))
            pairs = SimilaritySettings(**columns, order=order)
            ratings = StructureSettings(**columns, order=order, score=score)
            if compared := compared_columns(subset.rows, pairs):
                judgments = read_judgments(table, pairs, score if len(compared) == 2 else "raw", study, notes)
                space = from_judgments(judgments, SCORES[score])[0]
                is_distance = len(compared) == 2 and settings.value in MEASURES[1:]
                return replace(space, measure="distance") if is_distance else space
            if has_axes(subset, ratings):
                means = read_means(table, ratings, study, notes)
                meaning = f"Euclidean distance between mean {SCORES[score]}s by {means.matrix.columns.name}"
                return from_points(list(means.matrix.index), means.filled, "euclidean", meaning)
    if ranked := ranked_measure(table, settings):
        table = table.assign(**{ranked: as_ranks(table[ranked], settings.order)})
    measure = next((name for name in MEASURES if name in table), None)
    if measure and (pair := _pair_columns(table, measure)):
        return _from_pairs(table, pair, measure, notes)
    if _is_grid_of_features(table):
        return _from_features(table, notes)
    raise FlorpError(
        "This table does not say how alike pairs are. It needs the columns first, second, and similarity or "
        "distance; a square matrix with the same labels across and down; or a column of words and columns "
        "of 1 and 0. For judgments, run `similarity` or `structure` with {--out}, and name the pairs.csv "
        "that it saves.",
        code="no_similarities",
    )


def ranked_measure(table: pd.DataFrame, settings: CompareSpacesSettings) -> str | None:
    """The column of similarities or distances, if it holds the ratings that the order lists."""
    name = first_present(table, *MEASURES)
    return name if name and as_labels(table[name]).dropna().isin(settings.order).all() else None


def _is_grid_of_features(table: pd.DataFrame) -> bool:
    """Whether the table has a row of features per word. In judgments with 0/1 columns, labels repeat."""
    rest = table.drop(columns=binary_columns(table))
    return table.shape[1] - rest.shape[1] > 1 and (rest.shape[1] < 2 or rest.iloc[:, 0].is_unique)


def _from_features(table: pd.DataFrame, notes: list[str]) -> Space:
    features = read_features(table, notes)
    labels = distinct_labels(features.index.to_series().rename("row"), [])
    return from_points(labels, features.loc[labels].to_numpy(), "cityblock", "number of unshared features")


def _pair_columns(table: pd.DataFrame, measure: str) -> list[str]:
    others = [name for name in table if name != measure]
    pair = compared_columns(table[others], SimilaritySettings()) or others
    return pair if len(pair) == 2 else []


def _from_pairs(table: pd.DataFrame, pair: list[str], column: str, notes: list[str]) -> Space:
    require(table, *pair, column)
    cells = {"first": as_labels(table[pair[0]]), "second": as_labels(table[pair[1]])}
    rows = complete_rows(pd.DataFrame(cells).assign(value=as_numbers(table[column], notes)), notes)
    both = pd.concat([rows["first"], rows["second"]]).rename(", ".join(map(str, pair)))
    labels = distinct_labels(both, notes)
    places = pd.Index(labels).get_indexer(both).reshape(2, -1).T
    means, counts = pair_means(len(labels), places, rows["value"].to_numpy())
    if counts.max() > 1:
        notes.append(
            Message(
                "Some pairs are listed more than once, in either order, so their values were averaged.",
                code="pairs_averaged",
            )
        )
    return Space(labels, means, "similarity" if column == "similarity" else "distance", column)


def _square(table: pd.DataFrame) -> pd.DataFrame | None:
    """Return the matrix with its columns in the order of its rows, or None if the table is not a matrix."""
    headers = [str(header) for header in table.columns]
    down = as_labels(table.iloc[:, 0]).fillna("")
    if (
        len(table) == len(headers)
        and pd.to_numeric(down[down != ""].str.replace(",", "."), "coerce").notna().all()
    ):
        # R and pandas leave the corner empty, and a column without a heading is not read.
        named = pd.api.types.is_string_dtype(table.index)
        labels = list(table.index) if named else headers
        if not named and not _has_plain_diagonal(table):
            return None
    elif len(headers) > 3 and down.is_unique and (places_in(headers[1:], list(down)) >= 0).mean() > 0.5:
        table, headers, labels = table.iloc[:, 1:], headers[1:], list(down)
    else:
        return None
    places = places_in(headers, labels)
    if (places < 0).any() or len(headers) != len(labels):
        unmatched = [label for label, place in zip(labels, places, strict=True) if place < 0]
        unmatched += [header for place, header in enumerate(headers) if place not in places]
        raise FlorpError(
            "A matrix needs the same labels across and down, but has {quoted} on one side only. Spell them "
            "alike.",
            code="matrix_labels_differ",
            quoted=quoted(unmatched),
        )
    return table.iloc[:, places].set_axis(labels, axis="columns")


def _has_plain_diagonal(table: pd.DataFrame) -> bool:
    return len(table) > 2 and len({str(cell) for cell in np.diag(table.to_numpy())}) == 1


def _from_matrix(square: pd.DataFrame, corner: str, notes: list[str]) -> Space:
    labels = list(square.columns)
    distinct_labels(pd.Series(labels, name="the matrix"), notes)
    values = np.column_stack([as_numbers(cells) for _, cells in square.items()])
    measure: Measure = "similarity" if corner == "similarity" else "distance"
    if corner not in MEASURES:
        measure = "similarity" if (np.diag(values) != 0).any() else "distance"
        notes.append(
            Message(
                "The matrix was read as holding each pair's {measure}, since its diagonal is {more}0. To "
                "say which it holds, head its first column 'similarity' or 'distance'.",
                code="matrix_measure",
                measure=measure,
                more="not " if measure == "similarity" else "",
            )
        )
    if (~np.isclose(values, values.T) & ~np.isnan(values + values.T)).any():
        notes.append(
            Message(
                "The matrix is not symmetric, so the two cells of each pair were averaged.",
                code="asymmetric_matrix",
            )
        )
    measured = ~np.isnan(values)
    return Space(
        labels, pair_means(len(labels), np.argwhere(measured), values[measured])[0], measure, measure
    )
