"""What a study's rules and analyses will do, with every default worked out before there is data."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from inspect import getdoc

import pandas as pd
from pydantic import BaseModel

from analysis.agreement.declaration import AgreementSettings
from analysis.agreement.report import NAMES
from analysis.base import Context
from analysis.design import StudyDesign
from analysis.errors import FlorpError
from analysis.faults import parse
from analysis.mixed.declaration import MixedSettings
from analysis.mixed.method import test_name
from analysis.mixed.plan import Plan, make_plan
from analysis.mixed.simplify import written
from analysis.mixed.words import model_name
from analysis.registry import get_analysis
from analysis.selection import keep_where
from analysis.validation.defaults import with_defaults
from analysis.validation.flow import LABELS
from analysis.validation.settings import ValidationSettings
from experiments.operations.form_words import without_flags
from experiments.operations.reporting.plan import analyses_beside_the_rules
from experiments.operations.reporting.tables import as_text
from experiments.operations.reporting.wording import title_of
from experiments.operations.scheduling import request_of
from experiments.spec.schema import PlannedAnalysis, StudySpec

MOST_ROWS = 1_000_000
ENOUGH_PEOPLE = 34
SIMPLIFICATION = (
    "If the fit is singular or does not converge, all correlations among the random effects are removed and "
    "the model is fitted again. Slopes whose variance is then zero are removed too, and intercepts stay. No "
    "test of a fixed effect plays a part in this."
)


@dataclass
class Intention:
    name: str
    purpose: str
    details: list[str] = field(default_factory=list)
    formula: str = ""


def rules_in_words(spec: StudySpec, design: StudyDesign) -> list[Intention]:
    rules = with_defaults(ValidationSettings(rules=spec.validation), design.lists, design).rules
    return [
        Intention(LABELS.get(rule.rule, rule.rule), _purpose(rule), list(_settings(rule))) for rule in rules
    ]


def _purpose(declared: object) -> str:
    return (getdoc(declared) or "").partition("\n")[0]


def _settings(rule: BaseModel) -> Iterator[str]:
    for name, value in rule.model_dump(mode="json", exclude={"rule"}).items():
        if value not in (None, {}):
            meaning = " ".join((type(rule).model_fields[name].description or "").replace("`", "").split())
            yield f"{name} = {as_text(value)}. {meaning}"


def analyses_in_words(spec: StudySpec, design: StudyDesign) -> list[Intention]:
    return [_analysis(name, each, design) for name, each in analyses_beside_the_rules(spec).items()]


def _analysis(name: str, planned: PlannedAnalysis, design: StudyDesign) -> Intention:
    analysis = get_analysis(planned.analysis)
    settings = parse(analysis.settings, planned.settings)
    intention = Intention(title_of(name, planned.analysis), _purpose(analysis))
    if isinstance(settings, AgreementSettings):
        intention.purpose = _agreement(settings)
    if isinstance(settings, MixedSettings):
        try:
            plan = make_plan(_full_study(design, planned), settings, Context(design, where=planned.filters))
        except FlorpError as error:
            cause = without_flags(str(error), planned.analysis)
            intention.details.append(f"Florp could not work this model out from the design: {cause}")
        else:
            intention.formula = settings.formula or written(plan.formula)
            intention.purpose = f"A {model_name(plan.family, plan.link, bool(plan.formula.random))}."
            intention.details += _model(plan, settings)
    stated = {key: value for key, value in request_of(planned).items() if key != "analysis"}
    if words := [f"{key} = {as_text(value)}" for key, value in stated.items() if key != "formula"]:
        intention.details.append(f"Stated settings: {'; '.join(words)}.")
    if analysis.hypothesis_test:
        intention.details.append(
            "It runs once the study is full or closed. Any earlier run is marked interim."
        )
    return intention


def _agreement(settings: AgreementSettings) -> str:
    if measure := settings.measure or (settings.level and "alpha"):
        return f"Agreement between raters, by {'the ' * (measure == 'percent')}{NAMES[measure]}."
    return f"Agreement between raters, by {NAMES['spearman']} for ratings and {NAMES['cohen']} for choices."


def _full_study(design: StudyDesign, planned: PlannedAnalysis) -> pd.DataFrame:
    """The rows that the study will have once it is full, with stand-ins for the answers."""
    # Past this many people on a list, more of them change nothing in the model.
    copies = min(design.participants_per_list, ENOUGH_PEOPLE, max(2, MOST_ROWS // len(design.lists)))
    rows = design.lists.merge(pd.DataFrame({"turn ": list(map(str, range(copies)))}), how="cross")
    rows = rows.merge(pd.DataFrame([{"block": q.block, "question": q.question} for q in design.questions]))
    answers = (rows.groupby(["block", "question"]).cumcount() % 2 + 1).astype(str)
    rows = rows.assign(participant=rows["list"] + "/" + rows["turn "], response=answers, option=answers)
    rows = rows.assign(correct=answers).mask(lambda table: table.isin([""]))
    return keep_where(rows, {column: kept for column, kept in planned.filters.items() if column in rows})


def _model(plan: Plan, settings: MixedSettings) -> Iterator[str]:
    if kept := [
        f"{column} is {' or '.join(values)}" for column, values in plan.rows.filters.items() if any(values)
    ]:
        yield f"It is fitted to the usable judgments whose {' and whose '.join(kept)}."
    if plan.default:
        yield "It starts with every random slope that the design allows (Barr et al., 2013)."
        yield from (without_flags(note, "mixed") for note in plan.rows.notes)
    if plan.family == "binomial" and len(plan.order) == 2:
        yield f"It predicts that {plan.formula.response} is “{plan.order[1]}”."
    yield f"Factors are {plan.coding.contrasts}-coded."
    yield SIMPLIFICATION if plan.simplify else "It is not simplified, even if its fit is singular."
    tests = test_name(plan.family, plan.test, bool(plan.formula.random), bool(settings.lrt))
    yield f"Terms are tested by type III {tests}, at α = {1 - settings.confidence:.4g}."
    if plan.family != "gaussian" and plan.test == "t" and not settings.lrt:
        yield "Where separation leaves no Wald test, likelihood-ratio tests take its place."
    correction = (
        "not corrected" if settings.adjust == "none" else f"corrected by {settings.adjust.title()}'s method"
    )
    yield f"The p values of differences between means are {correction}."
