"""Modelling one outcome of a norming study's answers."""

from collections.abc import Callable, Mapping

import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.errors import FlorpError
from analysis.hsp.answers import Answers
from analysis.hsp.models import Factorial, check_references, fit_factorial
from analysis.hsp.reading import shown
from analysis.hsp.wording import coefficient_sentence, model_sentences
from analysis.results import Result


def add_model(
    result: Result,
    answers: Answers,
    values: pd.Series,
    family: str,
    in_words: str,
    reference: Mapping[str, str],
    tick: Callable[[], None],
) -> list[str]:
    """Add a summary and tables under the name of `values`, or a null and why. Returns its sentences."""
    name, frame = str(values.name), answers.frame
    reference = {shown(factor): level for factor, level in reference.items()}
    check_references(frame, answers.factors, reference)
    # Each verb's items may be numbered from 1.
    frame = frame.assign(**{name: values, "item": frame.groupby(["verb", "item"]).ngroup()})
    design = Factorial(name, family, answers.factors, ["participant", "item", "verb"], None, reference, True)
    try:
        with threadpool_limits(1):
            findings = fit_factorial(frame, design, tick)
            tables = findings.tables(f"{name}_")
    except FlorpError as error:
        result.summary[f"{name}_model"] = None
        result.warnings.append(f"There is no model of {in_words}. {error}")
        return []
    result.summary[f"{name}_model"] = findings.summary
    result.tables |= tables
    result.warnings += [f"[{name}] {warning}" for warning in findings.warnings]
    return [*model_sentences(findings, in_words), *coefficient_sentence(tables[f"{name}_fixed"])]
