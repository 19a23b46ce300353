"""Joining judgments to the features of their words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.design import MAX_POINTS
from analysis.errors import FlorpError
from analysis.messages import Message
from analysis.prose import counted
from analysis.structure.from_table import places_in, quoted
from analysis.structure.judgments import Judgments
from analysis.structure.kernels.responses import Ratings, Responses, Triads

MAX_JUDGMENTS = 200_000
MAX_FEATURES = 100


@dataclass(frozen=True)
class Problem:
    judgments: Judgments
    responses: Responses
    differences: np.ndarray
    """Pairs by features, with 1 where the two words differ. Identical columns are merged."""
    column: np.ndarray
    """Each feature's column in `differences`, or -1 if the feature distinguishes no pair or every pair."""

    @property
    def copies(self) -> np.ndarray:
        return np.bincount(self.column[self.column >= 0])

    def of_features(self, weights: np.ndarray) -> np.ndarray:
        """Divide each column's weight equally among the features that were merged into it."""
        return np.where(self.column >= 0, (weights / self.copies)[self.column], np.nan)


def build_problem(judgments: Judgments, features: pd.DataFrame, notes: list[str]) -> Problem:
    if len(judgments.answer) > MAX_JUDGMENTS or features.shape[1] > MAX_FEATURES:
        raise FlorpError(
            "Kernels take up to {max_judgments:,} judgments and {max_features} features, but there are "
            "{count:,} and {shape:,}. Keep fewer.",
            code="too_many_judgments",
            max_judgments=MAX_JUDGMENTS,
            max_features=MAX_FEATURES,
            count=len(judgments.answer),
            shape=features.shape[1],
        )
    places = places_in(list(features.index), judgments.labels)
    judgments = _with_features(judgments, places, list(features.index), notes)
    pairs, pair = np.unique(places[judgments.pairs()].reshape(-1, 2), axis=0, return_inverse=True)
    present = features.to_numpy()
    differences, column = _distinct(
        np.abs(present[pairs[:, 0]] - present[pairs[:, 1]]), features.columns, notes
    )
    responses: Responses
    if judgments.are_triads:
        responses = Triads(
            pair.reshape(-1, 3), judgments.rater, judgments.answer, judgments.screen_positions()
        )
    else:
        responses = Ratings(pair.ravel(), judgments.rater, _points(judgments.answer, notes))
    if responses.raters < 2:
        notes.append(
            Message(
                "There are no participant effects, since the table names fewer than two raters ({--rater}).",
                code="no_rater_effects",
            )
        )
    return Problem(judgments, responses, differences, column)


def _with_features(judgments: Judgments, places: np.ndarray, known: list[str], notes: list[str]) -> Judgments:
    kept = (places[judgments.shown] >= 0).all(axis=1)
    unknown = quoted([judgments.labels[place] for place in np.flatnonzero(places < 0)])
    if not kept.any():
        raise FlorpError(
            "No judgment is of words that all have features: there are none for {unknown}. The table of "
            "features has {quoted}.",
            code="no_features",
            unknown=unknown,
            quoted=quoted(known, 3),
        )
    if not kept.all():
        notes.append(
            Message(
                "Left out {judgments}, for lack of features of {unknown}.",
                code="featureless_left_out",
                severity="note",
                judgments=counted(int((~kept).sum()), "judgment"),
                unknown=unknown,
            )
        )
    return judgments.keep(kept)


def _distinct(differences: np.ndarray, names: pd.Index, notes: list[str]) -> tuple[np.ndarray, np.ndarray]:
    varies = np.ptp(differences, axis=0) > 0
    if not varies.any():
        raise FlorpError(
            "No feature makes some of the judged pairs more alike than others. Add one that does.",
            code="no_useful_feature",
        )
    if not varies.all():
        notes.append(
            Message(
                "There is no weight for {quoted}: such a feature makes no judged pair more alike than "
                "another.",
                code="idle_features",
                quoted=quoted(list(names[~varies])),
            )
        )
    column = np.full(len(names), -1)
    distinct, column[varies] = np.unique(differences[:, varies], axis=1, return_inverse=True)
    for twins in np.flatnonzero(np.bincount(column[varies]) > 1):
        notes.append(
            Message(
                "{quoted} part the same words, so they share one weight.",
                code="same_features",
                quoted=quoted(list(names[column == twins])),
            )
        )
    if np.linalg.matrix_rank(distinct - distinct[:1]) < distinct.shape[1]:
        notes.append(
            Message(
                "The judged pairs cannot tell all features apart, so other weights may fit as well.",
                code="unidentified_weights",
            )
        )
    return distinct, column


def _points(ratings: np.ndarray, notes: list[str]) -> np.ndarray:
    count = len(np.unique(ratings))
    if count < 2:
        raise FlorpError(
            "Every rating is the same, so there is nothing to predict.", code="constant_response"
        )
    if count <= MAX_POINTS:
        return ratings
    # Joining neighbouring points leaves a cumulative model's weights as they were.
    bands = np.searchsorted(np.sort(ratings), ratings) * MAX_POINTS // len(ratings)
    bands = np.maximum(bands, ratings == ratings.max())
    notes.append(
        Message(
            "The ratings take {count:,} values, so they were put into {bands} ordered bands.",
            code="ratings_banded",
            count=count,
            bands=len(set(bands)),
        )
    )
    return bands
