"""A target's governor and object in a Universal Dependencies tree, and its other neighbours."""

from collections.abc import Sequence
from typing import NamedTuple

from analysis.formats.conllu.sentences import Token

NOUNS = ("NOUN", "PROPN", "PRON")


class Attachment(NamedTuple):
    """Places count from 0, and are None where there is no such word."""

    governor: int | None
    object: int | None
    construction: str


def lemma_of(word: Token) -> str:
    return word.lemma or word.form.lower()


def head_of(words: Sequence[Token], place: int | None) -> int | None:
    return None if place is None or words[place].head in ("", "0") else int(words[place].head) - 1


def dependent_of(words: Sequence[Token], place: int, *relations: str) -> int | None:
    """Find the first dependent with one of these relations, or with a subtype of one."""
    attached = (other for other, word in enumerate(words) if word.head == str(place + 1))
    return next((other for other in attached if words[other].deprel.partition(":")[0] in relations), None)


def attachment(words: Sequence[Token], tokens: Sequence[int]) -> Attachment:
    """Find a target's governor and object. Without a tree, use the words before and after the target."""
    places = [token - 1 for token in tokens]
    outward = [place for place in places if words[place].head and head_of(words, place) not in places]
    if not outward:
        following = places[-1] + 1 if places[-1] + 1 < len(words) else None
        return Attachment(places[0] - 1 if places[0] else None, following, "unparsed")

    marker = next((place for place in outward if words[place].deprel in ("case", "mark")), None)
    top = outward[0]
    if marker is not None and (complement := head_of(words, marker)) is not None:
        top = complement
        construction = "stranded" if complement < marker else words[marker].deprel
    elif words[top].deprel.endswith("poss"):
        complement, construction = top, "possessive"
    else:
        complement, construction = dependent_of(words, top, "obl", "nmod"), "intransitive"

    if construction != "mark" and dependent_of(words, top, "cop") is not None:
        return Attachment(dependent_of(words, top, "nsubj", "csubj"), complement, "predicative")
    governor = head_of(words, top)
    # A conjunct takes the first conjunct's governor. A unit such as "in front of" cannot govern itself.
    if words[top].deprel == "conj" or governor in places:
        governor = head_of(words, governor)
    return Attachment(governor, complement, construction)


def neighbours(words: Sequence[Token], tokens: Sequence[int]) -> dict[str, int | None]:
    """The words that Schneider et al. (2018) take features from."""
    before, after = range(tokens[0] - 2, -1, -1), range(tokens[-1], len(words))

    def nearest(places: range, *tags: str) -> int | None:
        return next((place for place in places if words[place].upos in tags), None)

    attached = attachment(words, tokens)
    return {
        "governor": attached.governor,
        "object": attached.object,
        "previous verb": nearest(before, "VERB"),
        "previous noun": nearest(before, *NOUNS),
        "previous adjective": nearest(before, "ADJ"),
        "next noun": nearest(after, *NOUNS),
    }
