"""A response that gives a predicate its sense and its arguments their roles, and its parts."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from analysis.errors import FlorpError
from analysis.formats.writers import Column
from analysis.roles.frames import Frames, allows
from analysis.roles.predicates import (
    NONE,
    ROLE,
    SENSE,
    Predicate,
    Span,
    check_apart,
    locate,
    parse_span,
    spelled_role,
)
from experiments.task_types.base import BadResponse, Judgment
from experiments.task_types.parts import Partition, Parts

DETAILS = (
    Column("span", "text", meaning="The numbers of the argument's first and last words, from 1."),
    Column("span_text", "text", meaning="The argument's words."),
)


class Labelling(NamedTuple):
    sense: str
    roles: Mapping[Span, str]

    def as_response(self) -> dict[str, str]:
        return {SENSE: self.sense} | {str(span): role for span, role in sorted(self.roles.items())}


def gold_of(predicate: Predicate) -> Labelling:
    return Labelling(predicate.roleset, {each.span: each.role for each in predicate.arguments if each.role})


def read_labelling(response: Any, predicate: Predicate, frames: Frames, *, marks_spans: bool) -> Labelling:
    if not isinstance(response, dict) or not all(isinstance(value, str) for value in response.values()):
        raise BadResponse(
            'this trial takes an object such as {{"sense": "eat.01", "1..2": "ARG0"}}',
            code="wrong_response_shape",
        )
    senses = {each.id: each for each in frames.senses(predicate.lemma)}
    if (sense := response.get(SENSE)) not in senses:
        raise BadResponse("the sense must be one of {senses}", code="no_such_sense", senses=", ".join(senses))
    given = [
        (read_span(key, predicate), spelled_role(role)) for key, role in response.items() if key != SENSE
    ]
    try:
        check_apart([span for span, _ in given])
    except FlorpError as error:
        raise BadResponse(error.message.as_clause()) from None
    roles, spans = dict(sorted(given)), [each.span for each in predicate.arguments]
    if not marks_spans and list(roles) != spans:
        raise BadResponse(
            "the arguments that need a role are: {spans}",
            code="wrong_arguments",
            spans=", ".join(map(str, spans)) or "none",
        )
    for span, role in roles.items():
        if not allows(frames.roleset(sense), role):
            raise BadResponse("{sense} has no role '{role:.40}'", code="no_such_role", sense=sense, role=role)
        if marks_spans and span.first <= predicate.position <= span.last:
            raise BadResponse(
                "the argument {span} holds the predicate", code="argument_holds_predicate", span=span
            )
    return Labelling(sense, {span: role for span, role in roles.items() if role != NONE or not marks_spans})


def read_span(text: str, predicate: Predicate) -> Span:
    if not parse_span(text):
        raise BadResponse(
            "'{text:.40}' is no span. Give word numbers, as in 3..5", code="not_a_span", text=text
        )
    try:
        return locate(text, predicate.tokens)
    except FlorpError as error:
        raise BadResponse(error.message.as_clause()) from None


def respelled(response: Mapping[str, str]) -> dict[str, str]:
    roles = {str(parse_span(key)): spelled_role(role) for key, role in response.items() if key != SENSE}
    return {key: response[key] for key in response if key == SENSE} | roles


def sense_row(sense: str, predicate: Predicate) -> Judgment:
    return Judgment(SENSE, sense, correct=int(sense == predicate.roleset) if predicate.roleset else None)


def role_row(span: Span, role: str, predicate: Predicate) -> Judgment:
    gold = gold_of(predicate).roles
    is_known = span in gold or (gold and len(gold) == len(predicate.arguments))
    correct = int(role == gold.get(span, NONE)) if is_known else None
    return Judgment(ROLE, role, correct=correct, details=span_details(span, predicate))


def span_details(span: Span, predicate: Predicate) -> dict[str, Any]:
    return {"span": str(span), "span_text": predicate.words(span)}


def judgments_of(labelling: Labelling, predicate: Predicate) -> list[Judgment]:
    roles = (role_row(span, role, predicate) for span, role in labelling.roles.items())
    return [sense_row(labelling.sense, predicate), *roles]


def differences(labelling: Labelling, predicate: Predicate) -> Iterator[str]:
    """Describe each difference between an annotator's labels and the item's own."""
    gold = gold_of(predicate)
    if gold.sense and gold.sense != labelling.sense:
        yield f"The sense is {gold.sense}, not {labelling.sense}."
    for span in sorted({*gold.roles, *labelling.roles}):
        said = labelling.roles.get(span, NONE)
        if role_row(span, said, predicate).correct == 0:
            instead = f", not {said}" if said != NONE else ""
            yield f"“{predicate.words(span)}” is {gold.roles.get(span, 'no argument')}{instead}."


class ByPredicate(Partition):
    """A role's number means something only under a sense, so a predicate is decided as a whole."""

    def __init__(self, predicate: Predicate, frames: Frames) -> None:
        self._predicate, self._frames = predicate, frames

    def split(self, response: Any) -> Parts:
        return respelled(response or {})

    def join(self, parts: Parts) -> Any:
        return dict(parts)

    def given(self) -> Parts:
        gold = gold_of(self._predicate)
        is_whole = gold.sense and len(gold.roles) == len(self._predicate.arguments)
        return gold.as_response() if is_whole else {}

    def cases(self, names: Collection[str]) -> list[list[str]]:
        return [sorted(names, key=lambda name: parse_span(name) or (0, 0))] if names else []

    def title(self, name: str) -> str:
        span = parse_span(name)
        return self._predicate.words(span) if span else self._predicate.word

    def label(self, name: str, parts: Parts) -> str:
        roleset = self._frames.roleset(parts.get(SENSE, ""))
        meaning = roleset.name if name == SENSE else roleset.roles.get(parts[name]) if SENSE in parts else ""
        return f"{parts[name]} ({meaning})" if meaning else parts[name]

    def marks(self, name: str) -> list[int]:
        return [self._predicate.position] if name == SENSE else []
