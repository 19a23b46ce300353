"""What a researcher chooses when making passages in which verbs compete."""

import re
from functools import cached_property
from typing import Any, Self

from pydantic import BaseModel, Field, field_validator, model_validator

from experiments.materials.inflection import conjugation
from experiments.materials.settings import MOST_VERBS

MOST_PASSAGES = 100_000
MOST_IN_A_SET = 10
MOST_SENTENCES_AROUND = 20
PRINCIPAL_PARTS = ("VB", "VBZ", "VBD", "VBN", "VBG")
Conjugation = dict[str, tuple[str, ...]]


def _lemma(verb: str) -> str:
    return verb.partition("/")[0]


class PassageSettings(BaseModel, extra="forbid", frozen=True):
    competing: tuple[tuple[str, ...], ...]
    """Each verb is its bare form, or its five forms as in lie/lies/lay/lain/lying."""
    passages: int = Field(100, ge=1, le=MOST_PASSAGES)
    """The most for each verb."""
    before: int = Field(2, ge=0, le=MOST_SENTENCES_AROUND)
    after: int = Field(1, ge=0, le=MOST_SENTENCES_AROUND)
    min_words: int = Field(8, ge=2)
    max_words: int = Field(150, ge=2, le=1000)
    per_list: int = Field(40, ge=1)
    overlap: bool = False
    seed: int = 1

    @field_validator("competing", mode="before")
    @classmethod
    def _as_typed(cls, typed: Any) -> tuple[tuple[str, ...], ...]:
        lines = re.split(r"[;\n]", (typed if isinstance(typed, str) else "\n".join(typed)).lower())
        sets = [tuple(re.findall(r"[^\s,\"“”'‘’]+", line)) for line in lines if line.strip()]
        if not sets or not all(
            2 <= len(set(map(_lemma, verbs))) == len(verbs) <= MOST_IN_A_SET for verbs in sets
        ):
            raise ValueError(f"give each set 2 to {MOST_IN_A_SET} different verbs, such as come, go.")
        if len({verb for verbs in sets for verb in verbs}) > MOST_VERBS:
            raise ValueError(f"name at most {MOST_VERBS} verbs.")
        for verb in (verb for verbs in sets for verb in verbs):
            if not re.fullmatch(r"[a-z]{2,30}((/[a-z]{2,30}){4})?", verb):
                raise ValueError(
                    f"'{verb:.40}' will not do. Write one English word for each verb, with commas between "
                    "them, or its five forms, as in lie/lies/lay/lain/lying."
                )
            if _lemma(verb) == "be":
                raise ValueError("'be' cannot compete, since its forms depend on the subject.")
        return tuple(sets)

    @model_validator(mode="after")
    def _leaves_a_length(self) -> Self:
        if self.min_words > self.max_words:
            raise ValueError(
                f"No passage has at least {self.min_words} words and at most {self.max_words}. Change one."
            )
        return self

    @cached_property
    def competitors(self) -> dict[str, list[str]]:
        """For each verb, the other verbs of the first set that names it."""
        found: dict[str, list[str]] = {}
        for lemmas in ([*map(_lemma, verbs)] for verbs in self.competing):
            for lemma in lemmas:
                found.setdefault(lemma, [other for other in lemmas if other != lemma])
        return found

    @cached_property
    def spelt_out(self) -> dict[str, Conjugation]:
        """The verbs that were given with their forms."""
        given = (verb.split("/") for verbs in self.competing for verb in verbs if "/" in verb)
        return {forms[0]: dict(zip(PRINCIPAL_PARTS, zip(forms), strict=True)) for forms in given}

    @cached_property
    def conjugations(self) -> dict[str, Conjugation]:
        return {lemma: self.spelt_out.get(lemma) or conjugation(lemma) for lemma in self.competitors}
