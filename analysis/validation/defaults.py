"""Filling in the settings that were left open, so that the result can be reproduced from an export."""

from typing import Any, NamedTuple

import pandas as pd

from analysis.columns import first_present, is_numeric
from analysis.design import StudyDesign
from analysis.errors import FlorpError
from analysis.rows.rows_to_analyse import is_judgments_table
from analysis.rows.second_participations import second_participations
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
        if second_participations(table, *columns).any():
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


class BlockQuestion(NamedTuple):
    block: str
    question: str
    scale: object
    """Equal for questions whose answers can be pooled."""
    is_free_text: bool


def _one_scale(rule: PeerAgreement, asked: list[BlockQuestion]) -> tuple[PeerAgreement, int | None]:
    """Answers on different scales cannot be pooled, so the first block with targets sets the scale.

    Returns the rule, kept to the questions on that scale, and the place of the question that set it.
    """
    named = [rule.question] if rule.question else rule.where.get("question")
    blocks, with_main = rule.where.get("block"), {each.block for each in asked if not each.question}
    read = [
        each
        for each in asked
        if (blocks is None or each.block in blocks)
        and (each.question in named if named else not (each.question and each.block in with_main))
    ]
    if not read:
        return rule, None
    first = min(read, key=lambda each: (bool(each.question), bool(each.question) and each.is_free_text))
    alike = [each for each in read if each.scale == first.scale]
    where = {}
    for key in ("block", "question"):
        kept = list(dict.fromkeys(getattr(each, key) for each in alike))
        if any(getattr(each, key) not in kept for each in read):
            where[key], read = kept, [each for each in read if getattr(each, key) in kept]
    if any(each not in alike for each in read):
        own = [each.question for each in alike if each.block == first.block]
        where = {"block": [first.block], "question": own}
    return rule.model_copy(update={"where": where | rule.where}), asked.index(first)


def _compare_in_study(rule: PeerAgreement, study: StudyDesign) -> PeerAgreement:
    blocks = rule.where.get("block") or list(study.lists["block"][study.lists["kind"] == "target"].unique())
    questions = [each for each in study.questions if each.block in blocks and each.scale.elements != "chunks"]
    asked = [BlockQuestion(each.block, each.question, each.scale, each.scale.is_words) for each in questions]
    rule, place = _one_scale(rule, asked)
    if not questions:
        return _fill(rule, value="response", measure="cohen")
    scale = questions[place or 0].scale
    return _fill(rule, value=scale.value, measure="cohen" if scale.level == "nominal" else "spearman")


def _compare_in_file(rule: PeerAgreement, table: pd.DataFrame) -> PeerAgreement:
    is_export = is_judgments_table(table) and "block" in table and "response" in table
    subsets = split_subsets(table, None) if is_export else []
    subsets = [each for each in subsets if each.kind == "target" and not each.is_unanswered]
    asked = [
        BlockQuestion(
            each.keys["block"],
            each.keys.get("question", ""),
            (each.scale, each.is_choice, is_numeric(each.rows["response"])),
            each.is_free_text,
        )
        for each in subsets
    ]
    rule, place = _one_scale(rule, asked)
    if place is not None:
        table = subsets[place].rows
        if (scale := subsets[place].scale) and scale.level == "nominal" and rule.value in (None, "response"):
            return _fill(rule, value="response", measure="cohen")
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
