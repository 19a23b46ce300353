"""Finding which rows are chunks that were read, and which columns say who read what."""

from dataclasses import dataclass

import pandas as pd

from analysis.base import PERSON_COLUMNS, TIME_COLUMNS, Context
from analysis.columns import as_labels, as_text, first_present, fold, need_column, require
from analysis.errors import FlorpError, suggestion
from analysis.formats.ibex.answers import is_converted
from analysis.messages import Message
from analysis.prose import counted, listed, some
from analysis.reading_times.declaration import ELEMENT_COLUMNS, ReadingTimesSettings
from analysis.rows.factors import design_factors
from analysis.rows.row_types import TYPE_COLUMNS
from analysis.rows.rows_to_analyse import NothingToAnalyse, is_judgments_table
from analysis.rows.subsets import Subset, has_kinds

# A condition may well be called distractor or check, so only these words mark other kinds of trial.
PRACTICE = r"(?<![a-z])(?:practi[cs]e|warm.?up)"
FILLER = r"^(?:.*[^a-z])?(?:fillers?|catch)[^a-z]*$|^fillers?(?![a-z])(?!.?gap)"
IBEX_ITEMS = ("logged_item", "item_id", "itemid", "item_number", "item_no", "itemnum")


@dataclass(frozen=True)
class TableColumns:
    rows: pd.DataFrame
    """The chunks and questions of targets and fillers."""
    is_chunk: pd.Series
    is_target: pd.Series
    person: str
    """This field and those after it are names of columns."""
    item: str
    factors: list[str]
    time: str
    element: str | None
    """None where the table has a row for each region, in the order of reading."""


def find_columns(
    rows: pd.DataFrame, settings: ReadingTimesSettings, context: Context, notes: list[str]
) -> TableColumns:
    is_ibex, is_export = is_converted(rows), is_judgments_table(rows) and has_kinds(rows)
    time = need_column(rows, settings.value, TIME_COLUMNS, "the reading times", "value")
    element = _element_column(rows, settings, is_ibex, is_export)
    kinds = _kinds(rows, settings, context, notes)
    rows = rows[kinds != "other"]
    is_chunk = rows[element or "region"].notna()
    if is_export:
        rows, is_chunk = _one_screen(rows, is_chunk, time, settings, notes)
    elif settings.block is not None or settings.question is not None:
        raise FlorpError(
            "{--block} and {--question} are for a study or its export. Here, use {--where}.",
            code="block_without_study",
        )
    elif is_ibex:
        _refuse_several_controllers(rows[is_chunk])
    is_target = kinds[rows.index] == "target"
    if not (is_chunk & is_target).any():
        raise NothingToAnalyse("There are no reading times of target trials.", code="no_judgments")
    targets = rows[is_chunk & is_target]
    people, items = settings.groups or (None, None)
    usual_people = [name for name in PERSON_COLUMNS if name not in settings.factors]
    person = need_column(rows, people, usual_people or PERSON_COLUMNS, "the participants", "groups")
    if is_ibex and not items:
        items = _ibex_item(targets, notes)
    item = need_column(rows, items, ("item", "stimulus"), "the items", "groups")
    factors = _factors(targets, settings, context, [person, item, time, element, "region"], is_ibex, notes)
    # Fillers are also the rows that lack a condition, or an Ibex group.
    is_target &= rows[[item, *factors]].notna().all(axis="columns")
    if not settings.factors and is_ibex and factors:
        _refuse_several_experiments(rows[is_chunk & is_target], item, factors)
    return TableColumns(rows, is_chunk, is_target, person, item, factors, time, element)


def _element_column(
    rows: pd.DataFrame, settings: ReadingTimesSettings, is_ibex: bool, is_export: bool
) -> str | None:
    # Ibex's own `element` numbers the controllers of an item.
    usual = ("word_number",) if is_ibex else ("element",) if is_export else ELEMENT_COLUMNS
    if not (settings.element or is_ibex or first_present(rows, *usual)) and first_present(rows, "region"):
        return None
    return need_column(rows, settings.element, usual, "the chunks' numbers", "element")


def _kinds(
    rows: pd.DataFrame, settings: ReadingTimesSettings, context: Context, notes: list[str]
) -> pd.Series:
    """Each row's kind: target, filler or other. Rows that the caller chose by their type are targets."""
    kinds = pd.Series("target", rows.index)
    if has_kinds(rows):
        known = {"target": "target", "filler": "filler", "check": "filler"}
        return kinds if "kind" in context.where else as_text(rows["kind"]).map(known).fillna("other")
    typed = [str(name) for name in rows if "".join(filter(str.isalpha, fold(name))) in TYPE_COLUMNS]
    for name in dict.fromkeys([*typed, "condition", *settings.factors]):
        if name in rows and name not in context.where:
            cells = as_text(rows[name]).fillna("").str.lower()
            # Beside a level such as no_filler, a filler is a displaced phrase.
            is_filler = cells.str.contains(FILLER) & (not cells.str.contains("(?:no|without).?filler").any())
            found = kinds.mask(is_filler & (kinds == "target"), "filler")
            found = found.mask(cells.str.contains(PRACTICE), "other")
            if (found != kinds).any():
                notes.append(
                    Message(
                        "Took the rows whose {column} is {values} for fillers or practice. Fillers count "
                        "only for people's accuracy and for covariates. To choose the targets yourself, give "
                        "{--where:{column}=…} for each.",
                        code="not_targets",
                        severity="note",
                        column=name,
                        values=some(rows[name][found != kinds].unique()),
                    )
                )
            kinds = found
    return kinds


def _one_screen(
    rows: pd.DataFrame, is_chunk: pd.Series, time: str, settings: ReadingTimesSettings, notes: list[str]
) -> tuple[pd.DataFrame, pd.Series]:
    """Keep one block, and in it the chunks of one screen beside the rows that are no chunks."""
    require(rows, "block", "question", "participation", "position")
    keys = pd.DataFrame({key: as_text(rows[key]).fillna("") for key in ("block", "question")})
    # The options of a multiple selection have an `element` too, but they share one time.
    answers = rows[is_chunk].groupby([keys["block"], keys["question"], "participation", "position"])[time]
    counts = answers.agg(["size", "nunique"]).groupby(level=[0, 1]).max()
    read = counts.index[(counts["nunique"] > 1) | (counts["size"] == 1)]
    screens = keys[is_chunk & (rows["kind"] == "target")].drop_duplicates()
    screens = keys[is_chunk].drop_duplicates() if screens.empty else screens
    screens = screens[pd.MultiIndex.from_frame(screens).isin(read)]
    if screens.empty:
        raise NothingToAnalyse("There are no reading times to analyse.", code="no_judgments")
    for key in ("block", "question"):
        known = sorted(set(screens[key]))
        chosen = known[0] if getattr(settings, key) is None else getattr(settings, key)
        if chosen not in known:
            raise FlorpError(
                "No reading times have {key}={wanted}. {hint}",
                code="no_such_part",
                key=key,
                wanted=chosen,
                hint=suggestion(chosen, known),
            )
        if getattr(settings, key) is None and known[1:]:
            template = f"This is for the {key} '{{chosen}}'. For {{others}}, give {{--{key}}}."
            notes.append(Message(template, code=f"other_{key}s", chosen=chosen, others=listed(known[1:])))
        screens = screens[screens[key] == chosen]
    block, question = screens.iloc[0]
    kept = (keys["block"] == block) & (~is_chunk | (keys["question"] == question))
    return rows[kept], is_chunk[kept]


def _refuse_several_controllers(chunks: pd.DataFrame) -> None:
    if len(names := chunks["controller"].dropna().unique()) > 1:
        raise FlorpError(
            "The words were read with several controllers: {names}. Choose one, and the one of its "
            "questions, as in {--where:controller={first}} {--where:controller=Question}.",
            code="several_row_types",
            names=some(names),
            first=names[0],
        )


def _ibex_item(targets: pd.DataFrame, notes: list[str]) -> str:
    """Ibex numbers each version of an item apart, so prefer a logged id, or the Latin square's group."""
    by_name = {fold(name).replace(" ", "_"): str(name) for name in targets}
    found = first_present(targets, *(by_name[name] for name in IBEX_ITEMS if name in by_name))
    if not found and first_present(targets, "group"):
        # In PCIbex a logged group is a list, of which one person reads many sentences.
        trials = targets.groupby(["participation", "group"])["trial"].nunique()
        found = "group" if trials.median() == 1 else None
    notes.append(
        Message(
            "Took the items from the column '{column}'. To name another, give {--groups:participant,COLUMN}.",
            code="items_guessed",
            severity="note",
            column=found or "item",
        )
    )
    return found or "item"


def _factors(
    targets: pd.DataFrame,
    settings: ReadingTimesSettings,
    context: Context,
    others: list[str | None],
    is_ibex: bool,
    notes: list[str],
) -> list[str]:
    factors = list(dict.fromkeys(settings.factors))
    if not factors:
        blocks = set(targets["block"]) if context.study else set()
        designs = [each for each in context.study.questions if each.block in blocks] if context.study else []
        declared = max((each.factors for each in designs), key=len, default=())
        factors = design_factors(Subset(targets, {}, factors=declared), others)
    if not factors and is_ibex and targets["type"].nunique() > 1:
        factors = ["type"]
        template = "Took the conditions from Ibex's types: {types}. To name other columns, give {--factors}."
        notes.append(
            Message(
                template, code="conditions_guessed", severity="note", types=some(targets["type"].unique(), 8)
            )
        )
    if not (factors or settings.all_covariates or is_judgments_table(targets)):
        raise FlorpError(
            "The table has no column 'condition'. Name the design's factors, as in {--factors:a,b}, or give "
            "{--covariates}.",
            code="no_factors",
        )
    require(targets, *factors)
    if twice := [name for name in factors if name in (*others, "participant", "item")]:
        raise FlorpError(
            "'{twice}' cannot be a factor, since that name is for the people, items, chunks or times.",
            code="column_twice",
            twice=twice[0],
        )
    return factors


def _refuse_several_experiments(targets: pd.DataFrame, item: str, factors: list[str]) -> None:
    """One Ibex file often holds several experiments, each with its own items and conditions."""
    conditions = as_labels(targets[factors[0]]).groupby(targets[item]).agg(frozenset).unique()
    widest: frozenset[str] = max(conditions, key=len, default=frozenset())
    if len(widest) > 1 and (
        apart := sorted({name for each in conditions if not each & widest for name in each})
    ):
        raise FlorpError(
            "No item has both {own} and {apart}, so these may be {count}. Choose one with "
            "{--where:{column}=…} for each of its conditions, or pool them with {--factors:{column}}.",
            code="several_experiments",
            own=min(widest),
            apart=apart[0],
            count=counted(len({each for each in conditions if not each & widest}) + 1, "experiment"),
            column=factors[0],
        )
