"""Filling in the settings that were left open, so that the result can be reproduced from an export."""

from typing import Any

import pandas as pd

from analysis.columns import first_present, is_numeric
from analysis.design import QuestionDesign, StudyDesign
from analysis.errors import FlorpError
from analysis.rows.second_sittings import second_sittings
from analysis.rows.selection import is_judgments_table
from analysis.rows.subsets import split_subsets
from analysis.validation.rules import (
    SMALLEST_SAMPLE,
    FirstPerList,
    FirstPerParticipant,
    NeedsSample,
    PeerAgreement,
    Rule,
)
from analysis.validation.settings import ValidationSettings

WAIT_FOR = 30
# With a fifth of people answering at random, all of four peers do so for one person in 625.
PEERS = 4


def with_defaults(
    settings: ValidationSettings, table: pd.DataFrame, study: StudyDesign | None
) -> ValidationSettings:
    settings = _fill(
        settings,
        sequential=study is not None,
        participation=first_present(table, "participation") or settings.participant,
        unit=first_present(table, "stimulus", "item") or "item",
        position=first_present(table, "position", "trial"),
    )
    rules = [_complete(rule, settings, table, study) for rule in settings.rules]
    if not any(isinstance(rule, FirstPerParticipant) for rule in rules):
        columns = settings.participant, settings.participation or "", settings.list_column
        if second_sittings(table, *columns).any():
            rules.insert(0, FirstPerParticipant(rule="first_per_participant", per_list=True))
    return settings.model_copy(update={"rules": rules})


def _complete(
    rule: Rule, settings: ValidationSettings, table: pd.DataFrame, study: StudyDesign | None
) -> Rule:
    if isinstance(rule, FirstPerList):
        if rule.n is None and study is None:
            raise FlorpError(
                "The rule first_per_list needs `n` on a file: how many to keep on each list.", code="no_quota"
            )
        return _fill(rule, n=study.participants_per_list) if study else rule
    if isinstance(rule, NeedsSample) and settings.sequential:
        quota = study.participants_per_list * study.list_count if study else WAIT_FOR
        rule = _fill(rule, wait_for=max(min(WAIT_FOR, quota), SMALLEST_SAMPLE))
    if isinstance(rule, PeerAgreement):
        if settings.sequential:
            rule = _fill(rule, peers=max(min(PEERS, study.participants_per_list - 1), 1) if study else PEERS)
        rule = _fill(rule, value=settings.value)
        return _compare_in_study(rule, study) if study else _compare_in_file(rule, table)
    return rule


def _compare_in_study(rule: PeerAgreement, study: StudyDesign) -> PeerAgreement:
    """Answers on different scales cannot be pooled, so the first block with targets sets the scale."""
    blocks = rule.where.get("block") or list(study.lists["block"][study.lists["kind"] == "target"].unique())
    asked = [question for question in study.questions if question.block in blocks]
    questions: list[QuestionDesign] = [each for each in asked if each.question == (rule.question or "")]
    if not (questions := questions or asked):
        return _fill(rule, value="response", measure="cohen")
    scale = questions[0].scale
    alike = list(dict.fromkeys(each.block for each in questions if each.scale == scale))
    if any(each.block not in alike for each in questions):
        rule = rule.model_copy(update={"where": {"block": alike} | rule.where})
    return _fill(rule, value=scale.value, measure="cohen" if scale.level == "nominal" else "spearman")


def _compare_in_file(rule: PeerAgreement, table: pd.DataFrame) -> PeerAgreement:
    subsets = split_subsets(table, None) if is_judgments_table(table) and "block" in table else []
    asked = [each for each in subsets if each.kind == "target" and not each.is_unanswered]
    asked = [each for each in asked if each.keys.get("question", "") == (rule.question or "")]
    # As in the study, the first block with targets sets the scale.
    if "response" in table and asked and "block" not in rule.where:
        scales = {
            each.keys["block"]: (each.scale, each.is_choice, is_numeric(each.rows["response"]))
            for each in asked
        }
        alike = [block for block, scale in scales.items() if scale == scales[asked[0].keys["block"]]]
        if len(alike) < len(scales):
            rule = rule.model_copy(update={"where": {"block": alike} | rule.where})
        table = asked[0].rows
    choices = "option" in table.columns and table["option"].notna().mean() > 0.5
    rule = _fill(rule, value="option" if choices else "response")
    if rule.measure or rule.value not in table.columns:
        return rule
    answers = table[rule.value][table["kind"] != "questionnaire"] if "kind" in table else table[rule.value]
    # A stray word among ratings must be named as a fault, and not turn them all into choices.
    ratings = is_numeric(answers) or pd.to_numeric(answers.dropna(), errors="coerce").notna().mean() >= 0.8
    return _fill(rule, measure="spearman" if rule.value != "option" and ratings else "cohen")


def _fill(declaration: Any, **defaults: Any) -> Any:
    open_keys = {key: value for key, value in defaults.items() if getattr(declaration, key) is None}
    return declaration.model_copy(update=open_keys)
