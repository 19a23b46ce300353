"""Semantic proto-roles: how likely each of Dowty's properties is to hold of an argument."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import Field

from analysis.design import Scale
from analysis.errors import FlorpError, suggestion
from analysis.roles.predicates import predicate_from_cells
from analysis.roles.properties import (
    LOWEST_TRUE,
    POINTS,
    SETS,
    STATEMENTS,
    TRUE,
    Rating,
    parse_rating,
    parse_ratings,
    truth,
    truth_of,
)
from experiments.task_types.base import BadResponse, Cells, File, Inclination, Judgment, Layout, Read
from experiments.task_types.model_answers.prompted import Conversation, Interview
from experiments.task_types.roles.base import AboutArguments
from experiments.task_types.roles.conditions import PropertyCondition
from experiments.task_types.roles.designs import PropertyInterview
from experiments.task_types.roles.prompts import TEMPLATES
from experiments.task_types.roles.ratings import APPLICABLE, ByProperty, as_given, read_rating
from experiments.task_types.roles.rows import argument_rows, sentences_in
from experiments.task_types.templates import FileName

if TYPE_CHECKING:
    import pandas as pd

SECONDS_PER_PROPERTY = 4


class Protoroles(AboutArguments):
    """People rate how likely each proto-role property is to hold of a predicate's argument."""

    properties: Literal["spr2", "spr1"] = "spr2"
    """The built-in set of properties."""
    only: list[str] = Field(default=[], title="Only these properties")
    """Ask about these properties alone, in this order."""
    sentences: FileName | None = None
    """If the items are an SPR2 table: the file of its sentences, with the columns sentence_id and tokens."""
    rated_only: bool = False
    """Leave out the arguments for which the items have no ratings."""
    low: str = "very unlikely"
    """The label of the lowest point."""
    high: str = "very likely"
    """The label of the highest point."""
    applies: str = Field(default="Does this property apply here at all?", title="Further question")
    """The question that follows a rating of 3 or less."""
    answers: list[str] = Field(default=["Yes", "No"], min_length=2, max_length=2)
    """The labels for yes and no in the further question."""

    title = "Rate proto-role properties"
    items_help = (
        "JSON Lines, an SPR2 table, or a table with the columns tokens (the sentence), predicate (one of its "
        "words) and argument (some of its words)."
    )
    detail_columns = (APPLICABLE,)
    prompt_settings = PropertyCondition
    default_templates: ClassVar[Mapping[str, str]] = {"property": TEMPLATES["property"]}

    def read_resources(self, read: Read) -> dict[str, Any]:
        resources = super().read_resources(read)
        known = dict(resources.get("statements", ())) or STATEMENTS
        if unknown := [name for name in self.only if name not in known]:
            raise FlorpError(
                "{key only} names '{name}', which is no property. {hint}",
                code="no_such_property",
                name=unknown[0],
                hint=suggestion(unknown[0], known),
            )
        return resources | ({"sentences": sentences_in(read(self.sentences))} if self.sentences else {})

    @property
    def statements(self) -> dict[str, str]:
        own = dict(self._resources.get("statements", ()))
        return {name: (own or STATEMENTS).get(name, "") for name in self.only or own or SETS[self.properties]}

    def read_rows(self, file: File) -> pd.DataFrame:
        return argument_rows(file, self._resources.get("sentences", {}), rated_only=self.rated_only)

    def columns(self) -> list[str]:
        return ["tokens", "predicate", "argument", *super().columns()]

    def secret_columns(self) -> list[str]:
        return ["ratings", "role"]

    def check_item(self, cells: Cells) -> None:
        """Do nothing, since `read_rows` has checked every row."""

    def show(self, cells: Cells, layout: Layout) -> dict[str, Any]:
        predicate = predicate_from_cells(cells)
        return super().show(cells, layout) | {
            "tokens": predicate.tokens,
            "predicate": predicate.position,
            "argument": list(predicate.arguments[0].span),
            "properties": [{"name": name, "statement": text} for name, text in self.statements.items()],
            "points": POINTS,
            "applies_below": LOWEST_TRUE,
            **self.model_dump(include={"low", "high", "applies"}),
            **dict(zip(("yes", "no"), self.answers, strict=True)),
        }

    def _ratings(self, response: Any, needed: Collection[str]) -> dict[str, Rating]:
        names = self.statements
        if not isinstance(response, dict) or not response:
            raise BadResponse(
                "this trial takes an object with a rating for each property", code="wrong_response_shape"
            )
        if unknown := [name for name in response if name not in names]:
            raise BadResponse("there is no property '{name:.40}'", code="no_such_property", name=unknown[0])
        if missing := [name for name in needed if name not in response]:
            raise BadResponse("'{name}' has no rating", code="unrated_property", name=missing[0])
        return {name: read_rating(name, response[name]) for name in names if name in response}

    def _rows(self, cells: Cells, ratings: dict[str, Rating]) -> list[Judgment]:
        """If the item has gold ratings, a rating is correct when both are true or both are not."""
        gold, rows = parse_ratings(cells.get("ratings", "")), []
        for name, rating in ratings.items():
            right = truth_of(gold, name)
            correct = int((truth([rating]) == TRUE) == (right == TRUE)) if right else None
            details = {"applicable": int(rating.applicable)}
            rows.append(Judgment(name, str(rating.value), correct=correct, details=details))
        return rows

    def judge(self, cells: Cells, layout: Layout, response: Any) -> list[Judgment]:
        return self._rows(cells, self._ratings(response, self.statements))

    def check_decision(self, cells: Cells, response: Any) -> None:
        self._ratings(response, ())

    def judge_part(self, cells: Cells, name: str, value: Any) -> list[Judgment]:
        return self._rows(cells, {name: read_rating(name, value)})

    def answer_key(self, cells: Cells) -> str:
        return cells.get("ratings", "")

    def explain(self, cells: Cells, response: Any) -> str:
        wrong = []
        for row in self.judge(cells, (), response):
            if row.correct == 0:
                verdict = "Unlikely" if int(row.response) >= LOWEST_TRUE else "Likely"
                wrong.append(f"{verdict}: {self.partition(cells).title(row.question)}")
        return "\n".join(wrong)

    def read_response(self, cells: Cells, text: str) -> Any:
        try:
            response = {name: as_given(each[0]) for name, each in parse_ratings(text).items()}
        except FlorpError as error:
            raise BadResponse(error.message.as_clause()) from None
        self._ratings(response, ())
        return response

    def read_row(self, cells: Cells, question: str, row: Cells) -> tuple[Any, list[Judgment]]:
        if not question:
            raise BadResponse("its `question` is none of the block's properties", code="no_such_property")
        try:
            rating = parse_rating(row["response"])
        except FlorpError:
            raise BadResponse(
                "a rating is a whole number from 1 to {points}", code="not_on_scale", points=POINTS
            ) from None
        applies = row.get("applicable", "").strip().lower() not in ("0", "0.0", "no", "false")
        given = as_given(Rating(rating.value, rating.applicable and applies))
        return {question: given}, self.judge_part(cells, question, given)

    def accepts(self, accepted: Any, response: Any) -> bool:
        """Accept a rating on the same side of the scale, for each property that the check names."""
        return all(
            (read_rating(name, response[name]).value >= LOWEST_TRUE) == (wanted["rating"] >= LOWEST_TRUE)
            for name, wanted in accepted.items()
            if name in response
        )

    def partition(self, cells: Cells) -> ByProperty:
        return ByProperty(predicate_from_cells(cells), self.statements)

    def simulate(self, cells: Cells, inclination: Inclination) -> Any:
        gold, response = parse_ratings(cells.get("ratings", "")), {}
        for name in self.statements:
            centre = {"": 3.0, TRUE: 5.0}.get(truth_of(gold, name), 1.5)
            rating = min(POINTS, max(1, round(centre + inclination(name) * (1.0 if name in gold else 1.8))))
            response[name] = as_given(Rating(rating, rating > 1 or inclination(f"{name} applies") > -0.3))
        return response

    def scale(self) -> Scale:
        return Scale("ordinal", categories=tuple(str(point + 1) for point in range(POINTS)))

    def questions(self) -> dict[str, Scale]:
        return dict.fromkeys(self.statements, self.scale())

    def seconds_to_answer(self, cells: Cells) -> float:
        return SECONDS_PER_PROPERTY * len(self.statements)

    def procedure(self, *, past: bool) -> str:
        rate, say = ("rated", "said") if past else ("rate", "say")
        return (
            f"{rate} from 1 (“{self.low}”) to {POINTS} (“{self.high}”) whether each of "
            f"{len(self.statements)} proto-role properties holds of a marked argument, and after a rating "
            f"below {LOWEST_TRUE} {say} whether the property applies at all"
        )

    def default_analyses(self, *, has_factors: bool) -> list[str]:
        return ["protorole_agreement"]

    def further_analyses(self) -> list[str]:
        return ["role_scores", "role_properties"]

    def converse(self, interview: Interview) -> Conversation:
        predicate = predicate_from_cells(interview.cells)
        asking = PropertyInterview(interview, self.template, predicate, self.begin(interview))
        yield from asking.ask_each_property(predicate.arguments[0])
        return asking.rows
