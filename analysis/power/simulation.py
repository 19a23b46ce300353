"""Simulating experiments, and analysing each as Florp would analyse the real one."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.errors import FlorpError
from analysis.mixed.defaults.default_formula import DefaultModel, all_terms, default_model
from analysis.mixed.defaults.simplify import Simplifier
from analysis.mixed.fit.fitting import Fit
from analysis.mixed.fit.model import Model, build_model
from analysis.mixed.formula.syntax import Name
from analysis.mixed.formula.terms import label
from analysis.mixed.formula.variables import Coding
from analysis.mixed.inference.hypotheses import type_three
from analysis.mixed.inference.wald import Wald
from analysis.power.assignment import Assignment
from analysis.power.population import Population


@dataclass(frozen=True)
class Experiment:
    assignment: Assignment
    population: Population
    participants: int
    items: int


class Replication(NamedTuple):
    p: list[float]
    """The p value of each term. Empty if the model could not be fitted."""
    simplified: bool


def sum_coded_model(
    table: pd.DataFrame, default: DefaultModel, family: str, order: tuple[str, ...] = ()
) -> Model:
    return build_model(table, default.formula, family, coding=Coding(default.categorical, "sum"), order=order)


def replicate(experiment: Experiment, generators: list[np.random.Generator]) -> list[Replication]:
    assignment, population = experiment.assignment, experiment.population
    trials = assignment.assign(experiment.participants, experiment.items)
    # These responses are placeholders. The model's matrices are built once and shared by all replications.
    table = assignment.table(trials).assign(response=np.arange(len(trials)) % 2)
    default = default_model(table, "response", list(assignment.levels))
    model = sum_coded_model(table, default, population.family)
    simplifier, every = Simplifier(model), type_three(model)
    terms = [label(tuple(map(Name, term))) for term in all_terms(default.factors)]
    replications = []
    for random in generators:
        response = population.draw(trials, random, default.fixed_groups)
        replication = Replication([], False)
        if np.ptp(response.y):
            with suppress(FlorpError):
                steps = simplifier.steps(response, prune=False)
                p = [_p_value(steps[-1].fit, term, every[term]) for term in terms]
                replication = Replication(p, len(steps) > 1)
        replications.append(replication)
    return replications


def _p_value(fit: Fit, term: str, hypothesis: np.ndarray) -> float:
    if not fit.converged or not len(hypothesis):
        return np.nan
    return Wald(fit).term(term, hypothesis).p
