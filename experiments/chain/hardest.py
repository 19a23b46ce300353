"""A further study of the items that most models miss (Masis and Anderson 2021, note 6 and appendix C.1)."""

from collections import Counter
from math import ceil
from typing import Any

import pandas as pd
from pydantic import Field

from analysis.base import Declaration
from analysis.errors import FlorpError
from analysis.language_models.human_vs_model.probabilities import probability_of_right
from analysis.language_models.human_vs_model.respondents import choose_models, correctness, identities
from analysis.prose import counted, listed
from analysis.rows.rows_to_analyse import Selection, rows_to_analyse
from experiments.chain.earlier import Earlier
from experiments.chain.writing import NextStudy, frame_csv
from experiments.spec.build.design import BlockLists, Design, read_design
from experiments.spec.files.folder import STUDY_FILE, FolderInMemory
from experiments.spec.files.rewriting import read_definition, write_definition
from experiments.spec.schema.blocks import TABLE_KEYS

SELECTED = (
    "These items were chosen for the models' errors, so those models will be below chance on them. That is "
    "no finding about the models."
)


class HardestSettings(Declaration):
    count: int = Field(default=300, ge=1)
    """The most items to keep."""
    pool: int = Field(default=1000, ge=1)
    """How many of each model's worst errors count as very hard for it."""
    per_list: int = Field(default=40, ge=1)
    models: tuple[str, ...] = ()
    block: str | None = None


def hardest_study(earlier: Earlier, slug: str, settings: HardestSettings) -> NextStudy:
    design, notes = read_design(FolderInMemory(earlier.files, earlier.media)), list[str]()
    own, rows = _models_answers(earlier, design, settings.block, notes)
    answers = identities(rows).assign(value=correctness(rows["correct"], notes))
    answers["probability"] = probability_of_right(rows, answers).fillna(answers["value"])
    models = choose_models(list(answers["respondent"].unique()), list(settings.models))
    ranked = rank_by_difficulty(answers[answers["respondent"].isin(models)], settings.pool)
    if ranked.empty:
        raise FlorpError(
            "No item is missed by more than half of {models}. Choose fewer models.",
            code="nothing_missed",
            models=listed(models),
        )
    if len(models) == 1:
        notes.append(
            f"These are the errors of {models[0]} alone. Ask more models for items that are hard for most."
        )
    kept = ranked.head(settings.count)
    made, lists = _with_items(design, own, kept, slug, settings.per_list)
    if "recruitment" in design.spec.model_fields_set:
        notes.append("The earlier study's recruitment settings were not copied. Set this one's.")
    if others := [f"'{each.block.name}'" for each in design.blocks if each is not own]:
        notes.append(f"Other blocks are unchanged: {listed(others)}.")
    summary = (
        f"{len(kept):,} of the {counted(len(ranked), 'item')} missed by more than half of "
        f"{counted(len(models), 'model')}, on {counted(lists, 'list')}."
    )
    return NextStudy(made, summary, [*notes, SELECTED, *made.warnings])


def rank_by_difficulty(answers: pd.DataFrame, pool: int) -> pd.DataFrame:
    """Rank the stimuli that most models miss, by how many models have them among their worst errors."""
    each = answers.groupby(["stimulus", "respondent"])[["value", "probability"]].mean()
    missed = each["value"] <= 0.5
    place = each["probability"].where(missed).groupby("respondent").rank(method="min")
    columns = {"very_hard_for": place <= pool, "missed_by": missed}
    table = pd.DataFrame(columns).groupby("stimulus").sum()
    table["model_probability"] = each["probability"].groupby("stimulus").mean()
    table = table[2 * table["missed_by"] > answers["respondent"].nunique()]
    return table.sort_values(list(table), ascending=[False, False, True], kind="stable")


def _models_answers(
    earlier: Earlier, design: Design, block: str | None, notes: list[str]
) -> tuple[BlockLists, pd.DataFrame]:
    scored = {each.block.name: each for each in design.blocks if each.block.task_type.scale().scored}
    if not scored:
        raise FlorpError(
            "This study's items have no right answer, so no model can miss them.", code="no_right_answers"
        )
    if block and block not in scored:
        raise FlorpError(
            "'{block}' is no block with right answers. Choose from: {scored}.",
            code="no_such_block",
            block=block,
            scored=", ".join(scored),
        )
    table = earlier.judgments
    assert isinstance(table, pd.DataFrame)
    if not ((table["source"] == "model") & (table["status"] == "completed")).any():
        raise FlorpError("No model has finished this study yet. Ask some models first.", code="no_models")
    rows = rows_to_analyse(table, [], Selection(sources=["model"]), notes)
    rows = rows[(rows["kind"] == "target") & rows["question"].isna() & rows["correct"].notna()]
    if not (answered := [name for name in ([block] if block else scored) if (rows["block"] == name).any()]):
        raise FlorpError(
            "No model has an answer here that is right or wrong. Ask some models first.",
            code="no_scored_answers",
        )
    own, rows = scored[answered[0]], rows[rows["block"] == answered[0]]
    # An answer to an item that was edited afterwards says nothing about it now.
    task, exported = own.block.task_type, dict(design.script.columns[own.block.name])
    shown = [name for name in {*task.columns(), *task.optional_columns()} if name in exported]
    now = {
        (each.key, *(each.cells.get(name, "").strip() for name in shown))
        for each in own.tables["target"].stimuli
    }
    then = rows[["stimulus", *map(exported.get, shown)]].fillna("").map(str.strip)
    is_current = [cells in now for cells in then.itertuples(index=False, name=None)]
    if not any(is_current):
        raise FlorpError(
            "Every item has been edited since the models answered. Ask them again.", code="items_edited"
        )
    if stale := is_current.count(False):
        notes.append(f"Left out {counted(stale, 'answer')} to items that have since been edited or removed.")
    return own, rows[is_current]


def _with_items(
    design: Design, own: BlockLists, kept: pd.DataFrame, slug: str, per_list: int
) -> tuple[Design, int]:
    """Return the same study with these stimuli as the block's items, and its number of lists."""
    targets, lists = own.tables["target"], own.block.lists
    by_key = {each.key: each for each in targets.stimuli}
    stimuli = [by_key[key] for key in kept.index]
    items = pd.DataFrame([each.cells for each in stimuli])
    if (item := lists.item or "item") not in items:
        items.insert(0, item, [each.item for each in stimuli])
    items = items.assign(**{name: cells.round(4).to_numpy() for name, cells in kept.items()})
    versions = max(Counter(each.item for each in stimuli).values())
    count = max(ceil(len(items) / per_list), versions)
    split: dict[str, Any] = {"design": "split", "count": count, "item": lists.item, "factors": lists.factors}
    split |= {"balance": lists.balance or lists.factors, "never_repeat": [item] if versions > 1 else []}

    definition, files = read_definition(design.files[STUDY_FILE]), dict(design.files)
    block = next(each for each in definition["blocks"] if each["name"] == own.block.name)
    # The block's tables share one encoding, so all are written anew.
    for kind, table in own.tables.items():
        name = block[TABLE_KEYS[kind]] = _unused(
            f"{'hardest' if kind == 'target' else TABLE_KEYS[kind]}.csv", files
        )
        files[name] = frame_csv(items if kind == "target" else table.frame)
    block["lists"] = {key: value for key, value in split.items() if value}
    for key in ("encoding", "sheet"):
        block.pop(key, None)
    if isinstance(order := block.get("order"), dict):
        order.pop("max_run", None)  # The errors may all be in one condition.
    for key in ("recruitment", "max_participants"):
        definition.pop(key, None)
    files[STUDY_FILE] = write_definition(definition | {"slug": slug})
    return read_design(FolderInMemory(files, design.media)), count


def _unused(name: str, files: dict[str, bytes]) -> str:
    return _unused(f"new-{name}", files) if name in files else name
