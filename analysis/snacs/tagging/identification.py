"""Finding targets as Schneider et al. (2018) do: multiword units by list, then single words by filters.

Every list is a count of how often something was a target in the training sentences.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from analysis.formats.conllu.sentences import Token
from analysis.snacs.sentences import Sentence, Target
from analysis.snacs.tagging.syntax import dependent_of, head_of, lemma_of

UNCLEAR = "??"
"""A word with this label counts neither as a target nor as a non-target."""
PRIOR_WEIGHT = 1.0
"""A broader description's estimate counts as this many cases in the next, narrower one."""
DEGREE_WORDS = ("too", "enough")


@dataclass(frozen=True)
class TargetFinder:
    units: dict[str, bool]
    """Lemmas with tabs between them: True on the whitelist of targets, False on the blacklist."""
    counts: dict[str, list[int]]
    """For each description of a word, how often it was a target, and how often it occurred."""

    def find(self, sentence: Sentence) -> list[Target]:
        spans, taken = [], set[int]()
        for span, is_target in self.units_in(sentence):
            if is_target:
                spans.append(span)
            taken.update(span)
        free = (token for token in range(1, len(sentence.words) + 1) if token not in taken)
        spans += [(token,) for token in free if self._share(sentence.words, token - 1) > 0.5]
        return [Target(span) for span in sorted(spans)]

    def units_in(self, sentence: Sentence) -> Iterator[tuple[tuple[int, ...], bool]]:
        """Match the listed multiword units from left to right, the longest first."""
        reached = 0
        for span, key in _lemma_runs(sentence):
            if span[0] > reached and key in self.units:
                reached = span[-1]
                yield span, self.units[key]

    def _share(self, words: Sequence[Token], place: int) -> float:
        share = None
        for description in _descriptions(words, place):
            hits, seen = self.counts.get(description, (0, 0))
            if seen:
                share = (
                    hits / seen if share is None else (hits + PRIOR_WEIGHT * share) / (seen + PRIOR_WEIGHT)
                )
        return share or 0.0


def learn_finder(sentences: Sequence[Sentence]) -> TargetFinder:
    finder = TargetFinder(_learn_units(sentences), {})
    for sentence in sentences:
        skipped = {token for span, _ in finder.units_in(sentence) for token in span}
        skipped.update(token for each in sentence.targets if each.role == UNCLEAR for token in each.tokens)
        targets = _spans(sentence)
        for token in range(1, len(sentence.words) + 1):
            if token not in skipped:
                for description in _descriptions(sentence.words, token - 1):
                    count = finder.counts.setdefault(description, [0, 0])
                    count[0] += (token,) in targets
                    count[1] += 1
    return finder


def _spans(sentence: Sentence) -> set[tuple[int, ...]]:
    """An unlabelled target counts as a target. One with a special label does not."""
    return {target.tokens for target in sentence.targets if target.has_supersense or not target.role}


def _lemma_runs(sentence: Sentence, longest: int = 6) -> Iterator[tuple[tuple[int, ...], str]]:
    lemmas = [lemma_of(word).lower() for word in sentence.words]
    for start in range(len(lemmas)):
        for end in range(min(start + longest, len(lemmas)), start + 1, -1):
            yield tuple(range(start + 1, end + 1)), "\t".join(lemmas[start:end])


def _learn_units(sentences: Sequence[Sentence]) -> dict[str, bool]:
    """A run of lemmas is listed if it was a unit at least half of the times that it occurred."""
    listed = {True: Counter[str](), False: Counter[str]()}
    for sentence in sentences:
        targets = _spans(sentence)
        units = {*sentence.other_units, *(each.tokens for each in sentence.targets if each.role != UNCLEAR)}
        for span, key in _lemma_runs(sentence):
            if span in units:
                listed[span in targets][key] += 1
    keys = {*listed[True], *listed[False]}
    seen = Counter(key for sentence in sentences for _, key in _lemma_runs(sentence) if key in keys)
    return {
        key: is_target
        for is_target in (False, True)
        for key, count in listed[is_target].items()
        if 2 * count >= seen[key]
    }


def _descriptions(words: Sequence[Token], place: int) -> list[str]:
    """Describe a word from broad to narrow, so that its own counts outweigh those of its part of speech."""
    word, head = words[place], head_of(words, place)
    form = word.form.lower().replace("’", "'")
    if not word.upos:
        return [form]
    kind = f"{word.upos} {word.xpos} {word.deprel}"
    # The bare form matters only where these tags are new, as after training on untagged sentences.
    steps = [form, kind, f"{word.upos} {form}", f"{kind} {form}"]
    if head is None:
        return steps
    governor = head_of(words, head) if word.deprel in ("case", "mark") else head
    if word.deprel == "mark":
        # A purpose clause is a target and a complement is not. After "too" or "enough", both are.
        degree = any(
            lemma_of(other) in DEGREE_WORDS and head_of(words, at) == governor
            for at, other in enumerate(words)
        )
        has_subject = dependent_of(words, head, "nsubj") is not None
        steps.append(f"{steps[-1]} {words[head].deprel} {has_subject}")
        steps.append(f"{steps[-1]} {degree} {words[governor].upos if governor is not None else ''}")
    if governor is not None:
        steps.append(f"{form} under {lemma_of(words[governor]).lower()}")
    return steps
