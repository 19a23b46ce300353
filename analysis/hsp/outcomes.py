"""Modelling one outcome of a norming study's answers."""

from collections.abc import Callable

import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.errors import FlorpError
from analysis.hsp.answers import Answers
from analysis.hsp.factorial import Factorial
from analysis.hsp.models import check_references, fit_factorial
from analysis.hsp.settings import InformativitySettings, NormingModelsSettings
from analysis.hsp.shared_columns import shown
from analysis.messages import as_message
from analysis.results import Result


def add_model(
    result: Result,
    answers: Answers,
    values: pd.Series,
    family: str,
    in_words: str,
    measure: str,
    settings: NormingModelsSettings | InformativitySettings,
    tick: Callable[[], None],
) -> list[str]:
    """Add a model of `values` to the result and return its sentences. If none fits, add a warning."""
    name, frame = str(values.name), answers.frame
    reference = {shown(factor): level for factor, level in settings.reference.items()}
    check_references(frame, answers.factors, reference)
    # Item numbers may restart for each verb.
    frame = frame.assign(**{name: values, "item": frame.groupby(["verb", "item"]).ngroup()})
    groups = ["participant", "item", "verb"]
    design = Factorial(name, in_words, measure, family, answers.factors, groups, None, reference)
    try:
        with threadpool_limits(1):
            findings = fit_factorial(frame, design, settings.method, tick)
            tables, sentences = findings.tables(f"{name}_"), findings.sentences()
    except FlorpError as error:
        result.summary[f"{name}_model"] = None
        template = "There is no model of {outcome}. {message}"
        result.warnings.append(error.message.within(template, outcome=in_words).as_severity("warning"))
        return []
    result.summary[f"{name}_model"] = findings.summary
    result.tables |= tables
    result.warnings += [
        as_message(each).within("[{name}] {message}", name=name) for each in findings.warnings
    ]
    result.method += findings.method
    return sentences
