"""Proto-role properties, their ratings, and how ratings become true, false or n/a."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from analysis.errors import FlorpError

POINTS, LOWEST_TRUE = 5, 4
TRUE, FALSE, INAPPLICABLE = "true", "false", "n/a"

STATEMENTS = {
    "instigation": "{argument} set the event {predicate} in motion.",
    "volition": "{argument} took part in the event {predicate} by choice.",
    "awareness": "{argument} knew about taking part in the event {predicate}.",
    "sentient": "{argument} could feel or perceive things.",
    "change_of_location": "{argument} moved to another place in the event {predicate}.",
    "existed_before": "{argument} already existed when the event {predicate} began.",
    "existed_during": "{argument} existed while the event {predicate} went on.",
    "existed_after": "{argument} still existed once the event {predicate} was over.",
    "change_of_possession": "{argument} passed to a new owner in the event {predicate}.",
    "change_of_state": "{argument} became different in some way through the event {predicate}.",
    "change_of_state_continuous": "{argument} kept changing all through the event {predicate}.",
    "was_used": "{argument} was put to use to bring about the event {predicate}.",
    "was_for_benefit": "{argument} was meant to gain from the event {predicate}.",
    "partitive": "Just a part of {argument} was involved in the event {predicate}.",
    "exists_as_physical": "{argument} was a physical thing.",
    "stationary": "{argument} stayed in one place throughout the event {predicate}.",
    "location_of_event": "{argument} says where the event {predicate} took place.",
    "makes_physical_contact": "{argument} touched another participant in the event {predicate}.",
    "predicate_changed_argument": "It was the event {predicate} that made {argument} change.",
    "created": "{argument} came into being through the event {predicate}.",
    "destroyed": "{argument} ceased to exist through the event {predicate}.",
}
SPR2_NAMES = {"changes_possession": "change_of_possession", "manipulated_by_another": "was_used"}
"""The two questions that SPR1 asks under another name."""
STATEMENTS |= {name: STATEMENTS[same] for name, same in SPR2_NAMES.items()}

_NAMES = tuple(STATEMENTS)
SETS = {
    "spr2": _NAMES[:14],
    # Nobody rated `created` and `destroyed`: SPR1 infers them.
    "spr1": (*_NAMES[:8], "changes_possession", "change_of_state", "manipulated_by_another", *_NAMES[14:19]),
    "shared": _NAMES[:10],
}


class Rating(NamedTuple):
    value: int
    applicable: bool = True

    def __str__(self) -> str:
        return f"{self.value}{'' if self.applicable else f' {INAPPLICABLE}'}"


Ratings = Mapping[str, Sequence[Rating]]
"""For each property, one rating from each rater."""


def parse_rating(text: str) -> Rating:
    found = re.fullmatch(r"(?:([1-5])(?:\.0)?)? ?(n/a)?", text.strip().lower())
    if not found or not any(found.groups()):
        raise FlorpError(
            "'{text:.40}' is no rating. Write 1 to 5, n/a, or both, as in 2 n/a.",
            code="not_a_rating",
            text=text,
        )
    return Rating(int(found[1] or 1), not found[2])


def parse_ratings(text: str) -> dict[str, list[Rating]]:
    """Parse `volition=5,4; sentient=n/a`."""
    ratings = {}
    for entry in filter(str.strip, text.split(";")):
        name, mark, values = entry.partition("=")
        if not (mark and name.strip()):
            raise FlorpError(
                "'{part:.40}' names no property and rating. Write it as volition=5.",
                code="not_a_property",
                part=entry.strip(),
            )
        ratings[name.strip()] = [parse_rating(each) for each in values.split(",")]
    return ratings


def format_ratings(ratings: Ratings) -> str:
    return "; ".join(f"{name}={','.join(map(str, each))}" for name, each in ratings.items() if each)


def truth(ratings: Sequence[Rating]) -> str:
    """Inapplicable if most raters say so. Otherwise true from a mean of 4, in which inapplicable is 1."""
    if 2 * sum(not each.applicable for each in ratings) > len(ratings):
        return INAPPLICABLE
    total = sum(each.value if each.applicable else 1 for each in ratings)
    return TRUE if total >= LOWEST_TRUE * len(ratings) else FALSE


def truth_of(ratings: Ratings, name: str) -> str:
    """Return a property's `truth`, under either of its names. Empty if nobody rated it."""
    same = SPR2_NAMES.get(name, name)
    given = ratings.get(name) or next((r for n, r in ratings.items() if SPR2_NAMES.get(n, n) == same), None)
    return truth(given) if given else ""


def in_order(names: Sequence[str]) -> list[str]:
    """Sort the proto-agent properties first, and a study's own properties last."""
    places = {name: place for place, name in enumerate(STATEMENTS)}
    return sorted(names, key=lambda name: places.get(name, len(places)))
