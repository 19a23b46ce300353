"""A response that rates an argument's properties, and its parts."""

from collections.abc import Collection, Mapping
from typing import Any

from analysis.formats.writers import Column
from analysis.roles.predicates import Predicate
from analysis.roles.properties import LOWEST_TRUE, POINTS, Rating
from experiments.task_types.base import BadResponse
from experiments.task_types.parts import Partition, Parts
from experiments.task_types.templates import fill

APPLICABLE = Column(
    "applicable", "integer", meaning="0 if the rater said that the property does not apply, else 1."
)


def read_rating(name: str, given: Any) -> Rating:
    value, applies = given, True
    if isinstance(given, dict) and set(given) <= {"rating", "applicable"}:
        value, applies = given.get("rating"), given.get("applicable", True)
    if type(value) is not int or not 1 <= value <= POINTS or not isinstance(applies, bool):
        raise BadResponse(
            "'{name}' takes a rating from 1 to {points}, or {{rating, applicable}}",
            code="not_on_scale",
            name=name,
            points=POINTS,
        )
    if value >= LOWEST_TRUE and not applies:
        raise BadResponse(
            "'{name}' is rated {value}, and so it applies",
            code="rated_but_inapplicable",
            name=name,
            value=value,
        )
    return Rating(value, applies)


def as_given(rating: Rating) -> dict[str, Any]:
    return {"rating": rating.value, "applicable": rating.applicable}


def stated(statement: str, *, argument: str, predicate: str, **_: str) -> str:
    return fill(statement, {"argument": f"“{argument}”", "predicate": f"“{predicate}”"})


class ByProperty(Partition):
    def __init__(self, predicate: Predicate, statements: Mapping[str, str]) -> None:
        self._predicate, self._statements = predicate, statements

    def split(self, response: Any) -> Parts:
        return {name: as_given(read_rating(name, given)) for name, given in (response or {}).items()}

    def join(self, parts: Parts) -> Any:
        return dict(parts)

    def cases(self, names: Collection[str]) -> list[list[str]]:
        places = {name: place for place, name in enumerate(self._statements)}
        return [[name] for name in sorted(names, key=lambda name: (places.get(name, len(places)), name))]

    def title(self, name: str) -> str:
        argument = self._predicate.words(self._predicate.arguments[0].span)
        return stated(self._statements.get(name, name), argument=argument, predicate=self._predicate.word)

    def describe(self, value: Any) -> str:
        return f"{value['rating']}{'' if value['applicable'] else ', does not apply'}"

    def marks(self, name: str) -> list[int]:
        first, last = self._predicate.arguments[0].span
        return [self._predicate.position, *range(first, last + 1)]
