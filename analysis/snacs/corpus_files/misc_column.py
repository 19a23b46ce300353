"""Lexical units in the MISC column of CoNLL-U, as STREUSLE 5.0 has them."""

import re
from collections.abc import Sequence

from analysis.errors import FlorpError
from analysis.formats.conllu.lex import FUNCTION_KEYS, ROLE_KEYS
from analysis.formats.conllu.sentences import Token
from analysis.snacs.units import Unit, Units

KEY = re.compile(r"(?:MWE(?:Cat|Lemma|Len|String)|Supersense)(?:\[\w+\])?|Scene|Funct")
GAP = re.compile(r" <([0-9]{1,4})>(?= )")
WEAK = "[weak]"


def read_misc(words: Sequence[Token]) -> Units:
    units, taken = Units(), set[int]()
    for number, word in enumerate(words, 1):
        if not (word.misc and KEY.search(word.misc)):
            continue
        notes = word.notes
        if weak := _multiword(notes, WEAK, number, words):
            units.weak.append(weak)
        role = next(filter(None, map(notes.get, ROLE_KEYS)), "")
        same = role if role.startswith(("p.", "`$")) else ""
        function = next((notes[key] for key in FUNCTION_KEYS if key in notes), same)
        unit = _multiword(notes, "", number, words)
        if unit or role or function:
            unit = (unit or Unit((number,)))._replace(role=role, function=function)
            if not taken.isdisjoint(unit.tokens):
                raise FlorpError(
                    "line {line}: this word's unit overlaps an earlier one. Correct their MWELen.",
                    code="units_overlap",
                    line=word.line,
                )
            taken.update(unit.tokens)
            units.strong.append(unit)
    return units


def _multiword(notes: dict[str, str], kind: str, first: int, words: Sequence[Token]) -> Unit | None:
    lemma, length = notes.get(f"MWELemma{kind}", ""), notes.get(f"MWELen{kind}", "")
    if not (lemma or length):
        return None
    # The lemma leaves out the second half of a word that was split by mistake.
    *pieces, ending = GAP.split(notes.get(f"MWEString{kind}", lemma))
    tokens, following = [], first
    for piece, gap in zip(pieces[::2], pieces[1::2], strict=True):
        left = len(piece.split())
        while following <= len(words) and left > 0:
            left -= len(words[following - 1].form.split())
            tokens.append(following)
            following += 1
        following += int(gap)
    end = first + int(length) if re.fullmatch("[0-9]{1,4}", length) else following + len(ending.split())
    if not following < end <= len(words) + 1:
        raise FlorpError(
            "line {line}: MWELen{kind} and MWELemma{kind} do not fit this sentence's {words} "
            "words. The length runs from the unit's first word to its last.",
            code="unit_past_end",
            line=words[first - 1].line,
            kind=kind,
            words=len(words),
        )
    category = notes.get(f"MWECat{kind}", "")
    return Unit((*tokens, *range(following, end)), category, GAP.sub("", lemma).replace(r"\p", "|"))


def write_misc(units: Units, words: Sequence[Token]) -> list[dict[str, str]]:
    """Each word's attributes, in the order in which STREUSLE writes them."""
    notes: list[dict[str, str]] = [{} for _ in words]
    for kind, each in (("", units.strong), (WEAK, units.weak)):
        for unit in each:
            own = notes[unit.tokens[0] - 1]
            if unit.tokens[1:]:
                own |= {f"MWE{key}{kind}": value for key, value in _attributes(unit, words).items()}
            if unit.function in ("", unit.role):
                own |= {"Supersense": unit.role} if unit.role else {}
            else:
                own |= {"Supersense[scene]": unit.role, "Supersense[coding]": unit.function}
    return [{key: own[key].replace("|", r"\p") for key in sorted(own) if own[key]} for own in notes]


def _attributes(unit: Unit, words: Sequence[Token]) -> dict[str, str]:
    lemmas, forms = list[str](), list[str]()
    for earlier, token in zip((unit.tokens[0] - 1, *unit.tokens), unit.tokens, strict=False):
        word, gap = words[token - 1], [f"<{token - earlier - 1}>"] if token - earlier > 1 else []
        if word.lemma or word.deprel != "goeswith" or gap or not lemmas:
            lemmas += [*gap, word.lemma or word.form]
        forms += [*gap, word.form]
    lemma, string = " ".join(lemmas), " ".join(forms)
    length = unit.tokens[-1] - unit.tokens[0] + 1
    if length == len(unit.tokens):
        lemma = unit.lemma or lemma
    written = {"Cat": unit.category, "Lemma": lemma, "Len": str(length)}
    return written if string.lower() == lemma.lower() else written | {"String": string}
