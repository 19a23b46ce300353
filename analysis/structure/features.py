"""Binary features and their loadings, as `projection` saves them or as a researcher types them."""

import pandas as pd

from analysis.columns import as_labels, as_numbers, first_present, lookalikes, require
from analysis.errors import FlorpError
from analysis.hsp.shared_columns import NO, YES, words
from analysis.messages import Message
from analysis.structure.from_table import places_in, quoted
from analysis.structure.settings import FEATURE_COLUMNS, LOADING_COLUMNS, ROW_COLUMNS

MARKS = dict.fromkeys([*YES, "y", "+", "x", "✓"], 1.0) | dict.fromkeys([*NO, "n", "-", "−", "–"], 0.0)


def read_features(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Return a matrix of words by features, with 1 for present and 0 for absent."""
    if "feature" in table:
        require(table, *FEATURE_COLUMNS)
        if "best_chain" in table and table["present"].hasnans:
            raise FlorpError(
                "The chains that made this table disagree on some of its features, so those are empty. Run "
                "{analysis projection} with fewer features, or with the setting disputed as keep.",
                code="disputed_features",
            )
        features = _pivot(table, "row", "feature", _marks(table["present"]))
    else:
        features = _typed_features(table, notes)
    notes += lookalikes(features.index.to_series().rename("row"))
    empty = features.isna().stack()
    if empty.any():
        if (features == 0).any(axis=None):
            row, feature = empty.index[empty][0]
            raise FlorpError(
                "Nothing says whether '{row}' has the feature '{feature}'. Give it 1 or 0.",
                code="feature_missing",
                row=row,
                feature=feature,
            )
        notes.append(
            Message(
                "No feature is marked as absent, so whatever is not marked counts as absent.",
                code="unmarked_is_absent",
            )
        )
    return features.fillna(0)


def read_loadings(table: pd.DataFrame, features: list[str]) -> pd.DataFrame:
    """Return a matrix of loadings, with a row for each of `features` and a column for each frame."""
    require(table, *LOADING_COLUMNS)
    values = as_numbers(table["loading"])
    if len(wrong := values[~(values >= 0)]):
        raise FlorpError(
            "Row {row} needs a loading of 0 or more. Correct it.", code="bad_loading", row=wrong.index[0]
        )
    loadings = _pivot(table, "feature", "column", values)
    places = places_in(list(loadings.index), features)
    if (places < 0).any() or len(loadings) != len(features):
        raise FlorpError(
            "These are loadings of the features {loaded}, but the table of features has {features}. "
            "Take both tables from one run of projection.",
            code="loadings_do_not_match",
            loaded=quoted(list(loadings.index)),
            features=quoted(features),
        )
    if len(gaps := loadings.columns[loadings.isna().any()]):
        raise FlorpError(
            "'{gap}' lacks a loading for some feature. Add it, with 0 for none.",
            code="loading_missing",
            gap=gaps[0],
        )
    return loadings.iloc[places]


def binary_columns(table: pd.DataFrame) -> list[str]:
    """Return the columns that hold mostly 1 and 0. A typo in one is then reported instead of ignored."""
    return [name for name, cells in table.items() if _ones_and_zeros(cells).count() > cells.count() / 2]


def _pivot(table: pd.DataFrame, down: str, across: str, values: pd.Series) -> pd.DataFrame:
    keys = pd.DataFrame({name: _required_labels(table[name]) for name in (down, across)})
    if len(again := keys[keys.duplicated()]):
        raise FlorpError(
            "Row {row} gives {down} '{first}' and {across} '{second}' a second time. Delete one of the two.",
            code="cell_twice",
            row=again.index[0],
            down=down,
            first=again[down].iloc[0],
            across=across,
            second=again[across].iloc[0],
        )
    wide = keys.assign(value=values).pivot(index=down, columns=across, values="value")
    return wide.reindex(index=keys[down].unique(), columns=keys[across].unique())


def _typed_features(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    if pd.api.types.is_string_dtype(table.index):
        table = table.reset_index(names="(row)")
    require(table, *table.columns)
    binary = binary_columns(table)
    others = [name for name in table if name not in binary and table[name].notna().any()]
    if not binary or not others:
        raise FlorpError(
            "A table of features needs a column of words, with a heading, and then a column of 1 and 0 for "
            "each feature; or else the columns row, feature and present.",
            code="bad_feature_table",
        )
    label = first_present(table[others], *ROW_COLUMNS) or others[0]
    labels = _required_labels(table[label])
    if len(again := labels[labels.duplicated()]):
        raise FlorpError(
            "Row {row} has '{first}' a second time. Delete one of the two.",
            code="word_twice",
            row=again.index[0],
            first=again.iloc[0],
        )
    if ignored := [str(name) for name in table if name != label and name not in binary]:
        notes.append(
            Message(
                "Left out {loaded}, since a feature's column must hold 1 and 0.",
                code="columns_left_out",
                severity="note",
                loaded=quoted(ignored),
            )
        )
    return pd.DataFrame({str(name): _marks(table[name]) for name in binary}).set_axis(list(labels))


def _required_labels(cells: pd.Series) -> pd.Series:
    labels = as_labels(cells)
    if labels.isna().any():
        raise FlorpError(
            "Column '{name}' is empty in row {row}. Fill it.",
            code="empty_cell",
            name=cells.name,
            row=labels.index[labels.isna()][0],
        )
    return labels


def _ones_and_zeros(cells: pd.Series) -> pd.Series:
    plain = words(cells)
    numbers = pd.to_numeric(plain.str.replace(",", "."), errors="coerce").astype(float)
    return numbers.where(numbers.isin([0, 1]), plain.map(MARKS).astype(float))


def _marks(cells: pd.Series) -> pd.Series:
    marks = _ones_and_zeros(cells)
    if len(wrong := cells[cells.notna() & marks.isna()]):
        raise FlorpError(
            "Column '{name}' needs 1 or 0, but row {row} holds '{wrong}'. Correct it.",
            code="not_one_or_zero",
            name=cells.name,
            row=wrong.index[0],
            wrong=wrong.iloc[0],
        )
    return marks
