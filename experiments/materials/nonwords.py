"""Makes nonce stems that are possible in English."""

import random
import re
from collections.abc import Iterable

from analysis.coding.lexicon import is_in_lexicon
from experiments.materials.inflection import inflect

ONSETS = (
    "b bl br ch cl cr d dr f fl fr gl gr h j l m n p pl pr r s sh sl sm sn sp spl st str sw t th thr tr v z"
)
# No coda looks like an inflection, and each takes inflections by the regular spelling rules.
SHORT_CODAS = "b ck dge ff ft g lk lm lp lt m mp n nch nd nk nt p sh sk sp tch x"
LONG_CODAS = "b d f k l m n p t"
LAST_SYLLABLES = "ack and ant ask elt ent ick ift ind isk ock oft old omp ond ump und ust"
SAME_SOUNDS = (
    *(("ee", "ea"), ("ee", "ie"), ("ur", "er"), ("ur", "ir"), ("oo", "ou"), ("or", "our"), ("or", "oar")),
    *((r"ai(.)$", r"a\1e"), (r"oa(.)$", r"o\1e"), (r"ee(.)$", r"e\1e"), (r"oo(.)$", r"u\1e")),
    *(("^n", "kn"), ("^r", "wr"), ("^j", "g"), ("^s", "c"), ("^h", "wh"), ("^f", "ph"), ("^c", "ch")),
    *(("m$", "mb"), ("ff$", "gh"), ("tch$", "ch"), ("x$", "cks"), ("ck$", "c"), ("f$", "ff"), ("l$", "ll")),
    *(("e", "ea"), ("u", "o"), ("in$", "ing"), ("ick$", "ic"), ("d$", "ed"), ("(.)$", r"\1e")),
)
OFFENSIVE = re.compile(r"f[aeiou]+c?k|sh[aei]+t|n[ie]+g|fag|rap|slut|c[ou]ck|dick|tit|jap|spic|hom[op]|turd")
AWKWARD = re.compile(r"[^aeiou]([lr])[aeiou]+\1|^s([pmnt])[lr]?[aeiou]+\2$|oi[bfkmp]")
"""Sequences that English avoids, as in splult, smaim or broik."""
TRIES_AT_A_LENGTH = 30


class Stems:
    """Gives no stem twice, and none that is, sounds like or inflects to a listed word."""

    def __init__(self, rng: random.Random, taken: Iterable[str]) -> None:
        self.rng, self.taken = rng, set(taken)

    def new(self, *, long: bool, vowel_first: bool) -> str:
        tries = 0
        while True:
            stem = self._draw(long + tries // TRIES_AT_A_LENGTH, vowel_first)
            if self._is_free(stem):
                self.taken.add(stem)
                return stem
            tries += 1

    def _draw(self, further_syllables: int, vowel_first: bool) -> str:
        pick = self.rng.choice
        onset = "" if vowel_first else pick(ONSETS.split())
        if further_syllables:
            middle = "".join(pick("bdlmnptv") + pick("aio") for _ in range(further_syllables - 1))
            link = pick(["b", "d", "l", "m", "n", "p", "v", "lb", "mb", "nd", "rb", "rm", "st"])
            return onset + pick("aeio") + middle + link + pick(LAST_SYLLABLES.split())
        if self.rng.random() < 0.6:
            return onset + pick("aeiou") + pick(SHORT_CODAS.split())
        vowels = ["ee", "oo", "ai", "oa", "oi"]
        if not onset.endswith("r"):
            vowels += ["ar", "or", "ur"]
        return onset + pick(vowels) + pick(LONG_CODAS.split())

    def _is_free(self, stem: str) -> bool:
        if (
            len(stem) < 4
            or stem in self.taken
            or OFFENSIVE.search(stem)
            or AWKWARD.search(stem)
            or is_in_lexicon(stem)
        ):
            return False
        respelt = {re.sub(spelling, other, stem) for spelling, other in SAME_SOUNDS}
        forms = {inflect(stem, tag) for tag in ("VBZ", "VBD", "VBG", "JJR", "JJS")} | {f"{stem}ly"}
        return not (forms & self.taken or any(map(is_in_lexicon, respelt | forms)))
