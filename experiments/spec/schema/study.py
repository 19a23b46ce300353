"""The schema of study.yaml."""

import re
from collections.abc import Iterator
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from analysis.base import Declaration
from analysis.errors import FlorpError, InvalidValue, fault_message, suggestion
from analysis.figure_style import FigureStyle
from analysis.messages import Message
from analysis.prose import listed
from analysis.pydantic_faults import Fault, InvalidDeclaration, parse
from analysis.registry import get_analysis
from analysis.sources import Source
from analysis.validation.rules import Rule
from experiments.spec.schema.blocks import Block, ConsentBlock, PageBlock, TaskBlock
from experiments.spec.schema.language import Language
from experiments.spec.schema.page_words import check_wording
from experiments.spec.schema.recruitment import Invitation, Link, Recruitment
from experiments.spec.schema.task_question import refuse_repeats, without_empty_keys

FORMAT = 1
# The keys that decide what participants see. A change to any other makes no new version.
FROZEN_KEYS = {"language", "blocks", "counterbalance", "interleave", "seed"}
Device = Literal["desktop", "tablet", "phone"]


class PlannedAnalysis(Declaration):
    """An analysis that runs by itself. Any further keys are its settings."""

    model_config = ConfigDict(extra="allow")

    analysis: str
    """The name of the analysis, such as `agreement`."""
    name: str | None = Field(default=None, max_length=200)
    """A name for the result. Use it to tell apart two runs of one analysis."""
    where: dict[str, str | list[str]] = {}
    """For each column, the value or values to keep."""
    source: Source | list[Source] = []
    """Whose judgments to analyse. By default people's, or simulated ones if there are no others."""

    @model_validator(mode="after")
    def _settings_fit(self) -> Self:
        try:
            declaration = get_analysis(self.analysis)
        except FlorpError as error:
            raise InvalidDeclaration([Fault(("analysis",), error)]) from None
        parse(declaration.settings, self.settings)
        return self

    @property
    def settings(self) -> dict[str, Any]:
        return self.model_extra or {}

    @property
    def label(self) -> str:
        return self.name or self.analysis

    @property
    def sources(self) -> list[Source]:
        return [self.source] if isinstance(self.source, str) else self.source

    @property
    def filters(self) -> dict[str, list[str]]:
        return {column: [kept] if isinstance(kept, str) else kept for column, kept in self.where.items()}


class StudySpec(Declaration):
    format: int = FORMAT
    """The version of this file format."""
    slug: str
    """The study's name in links and commands."""
    title: str = Field(min_length=1, max_length=200)
    """The title that participants see."""
    language: Language = "en"
    """The language of the pages and stimuli."""
    wording: dict[str, str] = {}
    """Your own words for the page's buttons and messages, by name, such as start or continue."""
    seed: int = Field(default=1, ge=0, lt=2**31)
    """The random seed for lists and trial orders."""
    participants_per_list: int = Field(default=10, ge=1, le=1_000_000)
    """Each list's quota of usable participants."""
    max_participants: float | None = Field(default=None, gt=0)
    """The most people who may finish or be under way, excluded or not. By default twice the total quota."""
    abandon_after: float = Field(default=1800, gt=0)
    """Seconds without contact after which a participant's place on a list is reopened."""
    takeover_after: float = Field(default=30, gt=0)
    """Seconds without contact after which a newcomer may take the place, if no other is open."""
    devices: list[Device] = []
    """The devices that may take part, such as [desktop]. Others are turned away before they take a place."""
    recruitment: Recruitment = Link()
    """Where participants come from. By default a plain link, or for annotation an invitation."""
    blocks: list[Block] = Field(min_length=1)
    """The pages, questionnaires and tasks, in order."""
    counterbalance: list[list[str]] = []
    """Groups of blocks whose order is counterbalanced across lists."""
    interleave: list[list[str]] = []
    """Groups of neighbouring blocks whose trials are shuffled together. Each keeps its design and model."""
    validation: list[Rule] = []
    """Exclusion criteria, applied in order."""
    analyses: list[PlannedAnalysis] = []
    """Analyses to run in addition to each task's default ones."""
    figures: FigureStyle | None = None
    """The titles, level names, order and width of every analysis's figures."""

    @model_validator(mode="before")
    @classmethod
    def _is_readable(cls, data: Any) -> Any:
        if isinstance(data, dict) and str(data.get("format", FORMAT)) != str(FORMAT):
            message = fault_message(
                "this Florp reads format {format}. Upgrade it, or write {key format:{format}}.",
                code="other_format",
                format=FORMAT,
            )
            raise InvalidDeclaration([Fault(("format",), message)])
        return without_empty_keys(cls, data)

    @model_validator(mode="after")
    def _annotators_are_invited(self) -> Self:
        if "recruitment" not in self.model_fields_set and self.has_annotation:
            vars(self)["recruitment"] = Invitation()
        return self

    @property
    def has_annotation(self) -> bool:
        return any(block.is_annotation for block in self.task_blocks)

    @model_validator(mode="after")
    def _rewords_what_there_is(self) -> Self:
        check_wording(self.wording)
        return self

    @field_validator("slug")
    @classmethod
    def _slug_suits_a_link(cls, slug: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,79}", slug):
            raise InvalidValue("use up to 80 letters, digits and hyphens, such as my-study.", code="bad_slug")
        return slug

    @field_validator("devices", mode="before")
    @classmethod
    def _one_device_needs_no_list(cls, devices: Any) -> Any:
        devices = [devices] if isinstance(devices, str) else devices
        # Prolific calls a phone "mobile".
        return (
            ["phone" if each == "mobile" else each for each in devices]
            if isinstance(devices, list)
            else devices
        )

    @field_validator("counterbalance", "interleave", mode="before")
    @classmethod
    def _one_group_needs_no_nesting(cls, groups: Any) -> Any:
        flat = isinstance(groups, list) and groups and not any(isinstance(name, list) for name in groups)
        return [groups] if flat else groups

    @field_validator("blocks")
    @classmethod
    def _blocks_make_a_study(cls, blocks: list[Block]) -> list[Block]:
        refuse_repeats([block.name for block in blocks], "blocks")
        asking = [n for n, block in enumerate(blocks) if not isinstance(block, ConsentBlock | PageBlock)]
        if not asking:
            raise InvalidValue("no block asks anything. Add one with a {key task}.", code="nothing_asked")
        if late := [block for block in blocks[asking[0] :] if isinstance(block, ConsentBlock)]:
            raise InvalidValue(
                "consent comes before any answer, so move '{name}' above '{other_name}'.",
                code="late_consent",
                name=late[0].name,
                other_name=blocks[asking[0]].name,
            )
        return blocks

    @field_validator("analyses")
    @classmethod
    def _analyses_differ(cls, analyses: list[PlannedAnalysis]) -> list[PlannedAnalysis]:
        refuse_repeats([each.name for each in analyses if each.name], "analyses")
        return analyses

    @model_validator(mode="after")
    def _groups_are_of_tasks(self) -> Self:
        keys = ("counterbalance", "interleave")
        faults = [Fault((key,), each) for key in keys for each in self._group_faults(getattr(self, key))]
        if faults := faults or [Fault(("interleave",), each) for each in self._interleaving_faults()]:
            raise InvalidDeclaration(faults)
        return self

    def _group_faults(self, groups: list[list[str]]) -> Iterator[Message]:
        tasks = [block.name for block in self.task_blocks]
        named = [name for group in groups for name in group]
        for name in named:
            if name not in tasks:
                hint = suggestion(name, tasks)
                yield fault_message(
                    "'{name}' is no block with a task. {hint}", code="no_such_block", name=name, hint=hint
                )
        if len(set(named)) < len(named) or any(len(group) < 2 for group in groups):
            yield fault_message(
                "each group needs two or more blocks, and a block can be in one group only.", code="bad_group"
            )

    def _interleaving_faults(self) -> Iterator[Message]:
        places = {block.name: place for place, block in enumerate(self.blocks)}
        for group in self.interleave:
            if max(map(places.__getitem__, group)) - min(map(places.__getitem__, group)) >= len(group):
                yield fault_message(
                    "another block stands between {names}. Move it before or after them.",
                    code="interleaved_apart",
                    names=listed([repr(name) for name in group]),
                )
        for block in (each for each in self.task_blocks if any(each.name in one for one in self.interleave)):
            if (
                block.order.fixed
                or block.is_annotation
                or any(block.name in one for one in self.counterbalance)
            ):
                yield fault_message(
                    "the trials of '{name}' cannot be shuffled among others, since the block is annotation, "
                    "has a fixed order, or is counterbalanced.",
                    code="cannot_interleave",
                    name=block.name,
                )

    @property
    def task_blocks(self) -> list[TaskBlock]:
        return [block for block in self.blocks if isinstance(block, TaskBlock)]
