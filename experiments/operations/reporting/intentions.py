"""What a study's rules and analyses will do, with every default worked out before there is data."""

from collections.abc import Iterator
from functools import partial
from inspect import getdoc

import pandas as pd
from pydantic import BaseModel

from analysis.base import Context, Intention
from analysis.design import StudyDesign
from analysis.display import as_text
from analysis.errors import FlorpError
from analysis.pydantic_faults import parse
from analysis.registry import get_analysis
from analysis.rows.rows_to_analyse import keep_where
from analysis.validation.defaults import with_defaults
from analysis.validation.flow import LABELS
from analysis.validation.settings import ValidationSettings
from experiments.operations.display.result_labels import title_of
from experiments.operations.display.setting_labels import in_form_words
from experiments.operations.jobs.scheduling import request_of
from experiments.operations.reporting.commitments import analyses_beside_the_rules, unstyled
from experiments.operations.reporting.stand_ins import with_stand_ins
from experiments.spec.schema.study import PlannedAnalysis, StudySpec

MOST_ROWS = 1_000_000
ENOUGH_PEOPLE = 34


def rules_in_words(spec: StudySpec, design: StudyDesign) -> list[Intention]:
    rules = with_defaults(ValidationSettings(rules=spec.validation), design.lists, design).rules
    return [
        Intention(_purpose(rule), list(_settings(rule)), name=LABELS.get(rule.rule, rule.rule))
        for rule in rules
    ]


def _purpose(declared: object) -> str:
    return (getdoc(declared) or "").partition("\n")[0]


def _settings(rule: BaseModel) -> Iterator[str]:
    for name, value in rule.model_dump(mode="json", exclude={"rule"}).items():
        if value not in (None, {}):
            meaning = " ".join((type(rule).model_fields[name].description or "").replace("`", "").split())
            yield f"{name} = {_written(value)}. {meaning}"


def _written(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_written(inner)}" for key, inner in value.items()) + "}"
    return as_text(value)


def analyses_in_words(spec: StudySpec, design: StudyDesign) -> list[Intention]:
    return [_analysis(name, each, design, spec) for name, each in analyses_beside_the_rules(spec).items()]


def _analysis(name: str, planned: PlannedAnalysis, design: StudyDesign, spec: StudySpec) -> Intention:
    analysis = get_analysis(planned.analysis)
    settings = parse(analysis.settings, planned.settings)
    try:
        context = Context(design, where=planned.filters)
        intention = analysis.intention(settings, partial(_full_study, design, planned, spec), context)
    except FlorpError as error:
        cause = error.message.within("Florp could not work this out from the design: {message}")
        intention = Intention(_purpose(analysis), [cause])
    intention.name = title_of(name, planned.analysis)
    intention.details = [in_form_words(each, planned.analysis) for each in intention.details]
    stated = {key: value for key, value in unstyled(request_of(planned)).items() if key != "analysis"}
    if words := [f"{key} = {_written(value)}" for key, value in stated.items() if key != "formula"]:
        intention.details.append(f"Stated settings: {'; '.join(words)}.")
    if analysis.hypothesis_test:
        intention.details.append(
            "It runs once the study is full or closed. Any earlier run is marked interim."
        )
    return intention


def _full_study(design: StudyDesign, planned: PlannedAnalysis, spec: StudySpec) -> pd.DataFrame:
    """The rows that the study will have once it is full, with stand-ins for the answers."""
    # More people on a list than this would change nothing in the model.
    copies = min(design.participants_per_list, ENOUGH_PEOPLE, max(2, MOST_ROWS // len(design.lists)))
    rows = design.lists.merge(pd.DataFrame({"turn ": list(map(str, range(copies)))}), how="cross")
    rows = rows.merge(pd.DataFrame([{"block": q.block, "question": q.question} for q in design.questions]))
    answers = (rows.groupby(["block", "question"]).cumcount() % 2 + 1).astype(str)
    rows = rows.assign(participant=rows["list"] + "/" + rows["turn "], response=answers, option=answers)
    rows = rows.assign(correct=answers, rt_ms=answers).mask(lambda table: table.isin([""]))
    rows = with_stand_ins(rows, spec, planned)
    return keep_where(rows, {column: kept for column, kept in planned.filters.items() if column in rows})
