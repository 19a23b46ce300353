"""Questions about the participant, some of which may screen people out."""

import math
import random
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from analysis.base import Declaration
from analysis.errors import InvalidValue
from analysis.pydantic_faults import key_named
from experiments.task_types.base import MAX_TYPED_CHARACTERS, BadResponse, Judgment

KEYS_OF_TYPE = {
    "choice": {"choices", "accept"},
    "number": {"min", "max", "whole", "accept_min", "accept_max"},
    "text": {"long"},
}


class Question(Declaration):
    name: str = Field(min_length=1, max_length=100)
    """The question's name in the `question` column of the export."""
    text: str = Field(min_length=1)
    """The question as people read it."""
    type: Literal["choice", "number", "text"] = "choice"
    """The kind of answer."""
    required: bool = True
    """Whether the question must be answered."""
    choices: list[str] = []
    """For a choice: the answers to choose from."""
    accept: list[str] = []
    """For a choice: the answers that let a person go on. Any other screens them out."""
    min: float | None = None
    """For a number: the lowest value allowed."""
    max: float | None = None
    """For a number: the highest value allowed."""
    whole: bool = False
    """For a number: whether it must be whole."""
    accept_min: float | None = None
    """For a number: anything lower screens the person out."""
    accept_max: float | None = None
    """For a number: anything higher screens the person out."""
    long: bool = False
    """For text: whether to give a box of several lines."""

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        given = set(self.model_dump(exclude_defaults=True))
        for other, keys in KEYS_OF_TYPE.items():
            if other != self.type and (strays := sorted(given & keys)):
                raise InvalidValue(
                    "{key} belongs to a question with {key type:{other}}.",
                    code="key_of_other_type",
                    key=key_named(strays[0]),
                    other=other,
                )
        if self.type == "choice" and len(set(self.choices) - {""}) < max(2, len(self.choices)):
            raise InvalidValue(
                "give two or more different {key choices}, or write {key type:number} or {key type:text}.",
                code="too_few_choices",
            )
        if strays := [answer for answer in self.accept if answer not in self.choices]:
            raise InvalidValue(
                "{key accept} has '{answer}', which is none of the choices.",
                code="accept_no_choice",
                answer=strays[0],
            )
        if self.screens and not self.required:
            raise InvalidValue(
                "a question that screens people out must be required.", code="optional_screener"
            )
        low, high = self._accepted_range()
        if low > high or (self.whole and math.isfinite(low) and math.ceil(low) > high):
            raise InvalidValue(
                "no number lies between its least and its most. Correct the limits.", code="empty_range"
            )
        return self

    @property
    def screens(self) -> bool:
        return bool(self.accept) or self.accept_min is not None or self.accept_max is not None

    def _accepted_range(self) -> tuple[float, float]:
        return (
            max((limit for limit in (self.min, self.accept_min) if limit is not None), default=-math.inf),
            min((limit for limit in (self.max, self.accept_max) if limit is not None), default=math.inf),
        )

    def show(self) -> dict[str, Any]:
        shown = self.model_dump(exclude={"accept", "accept_min", "accept_max"}, exclude_defaults=True)
        return shown | {"type": self.type, "required": self.required}

    def judge(self, answer: Any) -> Judgment:
        """Return the answer's row. For a screening question, `correct` says whether it was passed."""
        if answer is None or (isinstance(answer, str) and not answer.strip()):
            if self.required:
                raise BadResponse("'{name}' needs an answer", code="no_answer", name=self.name)
            return Judgment(self.name)
        return {"choice": self._choice, "number": self._number, "text": self._text}[self.type](answer)

    def _choice(self, answer: Any) -> Judgment:
        if answer not in self.choices:
            raise BadResponse(
                "'{name}' takes one of {choices}",
                code="no_such_choice",
                name=self.name,
                choices=", ".join(map(repr, self.choices)),
            )
        place = self.choices.index(answer) + 1
        return Judgment(self.name, answer, place, place, int(answer in self.accept) if self.screens else None)

    def _number(self, answer: Any) -> Judgment:
        if type(answer) not in (int, float) or not abs(answer) < 1e15 or (self.whole and answer % 1):
            raise BadResponse(
                "'{name}' takes a {kind}number",
                code="no_number",
                name=self.name,
                kind="whole " if self.whole else "",
            )
        if self.min is not None and answer < self.min:
            raise BadResponse(
                "'{name}' is at least {min:g}", code="number_too_low", name=self.name, min=self.min
            )
        if self.max is not None and answer > self.max:
            raise BadResponse(
                "'{name}' is at most {max:g}", code="number_too_high", name=self.name, max=self.max
            )
        low, high = self._accepted_range()
        passed = int(low <= answer <= high) if self.screens else None
        return Judgment(self.name, str(answer).removesuffix(".0"), correct=passed)

    def _text(self, answer: Any) -> Judgment:
        if not isinstance(answer, str) or len(answer) > MAX_TYPED_CHARACTERS:
            raise BadResponse(
                "'{name}' takes text of at most {limit:,} characters",
                code="text_too_long",
                name=self.name,
                limit=MAX_TYPED_CHARACTERS,
            )
        return Judgment(self.name, answer)

    def read_response(self, text: str) -> Any:
        """Read an answer from a cell of an imported table."""
        if self.type != "number" or not text.strip():
            return text
        try:
            return float(text)
        except ValueError:
            raise BadResponse("'{name}' takes a number", code="no_number", name=self.name) from None

    def simulate(self, rng: random.Random) -> Any:
        """An answer that passes the screener."""
        if self.type == "choice":
            return rng.choice(self.accept or self.choices)
        if self.type == "text":
            return "simulated answer"
        low, high = self._accepted_range()
        low = low if math.isfinite(low) else min(0, high)
        high = min(high, low + 50)
        return rng.randint(math.ceil(low), math.floor(high)) if math.ceil(low) <= high else low


def judge_questionnaire(questions: list[Question], response: Any) -> list[Judgment]:
    names = [question.name for question in questions]
    if not isinstance(response, dict) or response.keys() - names:
        raise BadResponse(
            "a questionnaire takes an object with the keys {names}",
            code="wrong_keys",
            names=", ".join(names),
        )
    return [question.judge(response.get(question.name)) for question in questions]
