"""A sentence's lexical units after its targets have changed."""

from collections.abc import Sequence

from analysis.formats.conllu.sentences import Token
from analysis.snacs.sentences import Target
from analysis.snacs.units import (
    ADPOSITIONAL,
    Unit,
    Units,
    as_target,
    category_by_tags,
    joined_lemma,
    target_category,
)

EXCEPTIONS = {("NOUN", "DISC"): "`d", ("VERB", "DISC"): "`d", ("VERB", "ADJ"): "`j"}
NO_LONGER_A_TARGET = {"P": "X", "POSS": "X", "PRON.POSS": "PRON"}


def revised(units: Units, targets: Sequence[Target], words: Sequence[Token]) -> Units:
    """Take each target's words out of the units that held them. Skip new targets that have no labels."""
    before = {target.tokens: target for unit in units.strong if (target := as_target(unit, words))}
    wanted = {target.tokens: target for target in targets if target.role or target.tokens in before}
    taken = {token for tokens in wanted for token in tokens}
    # Many corpora describe their targets only.
    described = {token for unit in units.strong if unit.category for token in unit.tokens}
    describes_all = len(described) == len(words)
    strong = []
    for unit in units.strong:
        left = tuple(token for token in unit.tokens if token not in taken)
        if unit.tokens in wanted:
            strong.append(_relabelled(unit, before.get(unit.tokens), wanted.pop(unit.tokens), words))
        elif unit.tokens in before:
            strong += [_single_word_unit(token, words) for token in left if describes_all]
        elif left:
            strong.append(unit if left == unit.tokens else _shortened(unit, left, words))
    strong += [_relabelled(Unit(tokens), None, target, words) for tokens, target in wanted.items()]
    same = {unit.tokens for unit in strong if unit.tokens[1:]} == {
        u.tokens for u in units.strong if u.tokens[1:]
    }
    return Units(strong, units.weak if same else _around_whole_units(units.weak, strong, words))


def completed(units: Units, words: Sequence[Token]) -> Units:
    """Put every word in a unit, and derive from the tags the categories and lemmas that CoNLL-U omits."""
    described = {token for unit in units.strong for token in unit.tokens}
    strong = []
    for unit in [*units.strong, *(Unit((n,)) for n in range(1, len(words) + 1) if n not in described)]:
        if target := as_target(unit, words):
            category = target_category(unit.tokens, target.role, words)
        elif unit.role.startswith("`"):
            category, unit = target_category(unit.tokens, unit.role, words), unit._replace(role="")
        else:
            category = _single_word_unit(unit.tokens[0], words).category
            category = {"n.": "N", "v.": "V"}.get(unit.role[:2], category)
        lemma = unit.lemma or joined_lemma(unit.tokens, words)
        strong.append(unit._replace(category=unit.category or category, lemma=lemma))
    return Units(strong, units.weak)


def with_exceptions_marked(units: Units, words: Sequence[Token]) -> Units:
    """CoNLL-U has no category for a single word, so give a label to a noun or verb that is used otherwise."""
    strong = []
    for unit in units.strong:
        label = "" if unit.tokens[1:] else EXCEPTIONS.get((words[unit.tokens[0] - 1].upos, unit.category), "")
        strong.append(unit._replace(role=unit.role or label))
    return Units(strong, units.weak)


def _relabelled(unit: Unit, before: Target | None, target: Target, words: Sequence[Token]) -> Unit:
    function = target.function or (target.role if target.has_supersense else "")
    if before and (before.role, before.function) == (target.role, function):
        return unit
    category = target_category(unit.tokens, target.role, words)
    if category in ADPOSITIONAL:
        given = (each for each in (unit.category, target.lexcat) if each in ADPOSITIONAL)
        category = next(given, category)
    lemma = unit.lemma or joined_lemma(unit.tokens, words)
    return Unit(unit.tokens, category, lemma, target.role, "`$" if target.role == "`$" else function)


def _single_word_unit(token: int, words: Sequence[Token]) -> Unit:
    category = category_by_tags(words[token - 1])
    return Unit((token,), NO_LONGER_A_TARGET.get(category, category), joined_lemma([token], words))


def _shortened(unit: Unit, left: tuple[int, ...], words: Sequence[Token]) -> Unit:
    if left[1:]:
        return unit._replace(tokens=left, lemma=unit.lemma and joined_lemma(left, words))
    alone = _single_word_unit(left[0], words)
    return alone._replace(role=unit.role) if alone.category == unit.category.partition(".")[0] else alone


def _around_whole_units(weak: list[Unit], strong: list[Unit], words: Sequence[Token]) -> list[Unit]:
    """Adjust the weak units, so that each holds two or more whole strong units and none overlap."""
    whole = {token: unit.tokens for unit in strong for token in unit.tokens}
    grown: list[Unit] = []
    for unit in weak:
        tokens = {each for token in unit.tokens for each in whole.get(token, (token,))}
        tokens.update(
            token for other in grown if not tokens.isdisjoint(other.tokens) for token in other.tokens
        )
        span = tuple(sorted(tokens))
        grown = [other for other in grown if tokens.isdisjoint(other.tokens)]
        grown.append(unit if span == unit.tokens else Unit(span, unit.category, joined_lemma(span, words)))
    return [unit for unit in grown if whole.get(unit.tokens[0]) != unit.tokens]
