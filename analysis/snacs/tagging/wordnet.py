"""Looking words up in Princeton's WordNet, as Debian's and Homebrew's packages install it.

NLTK's reader refuses those installations, which lack files that only its own copy has.
"""

import os
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

FOLDERS = ("/usr/share/wordnet", "/opt/homebrew/opt/wordnet/dict", "/usr/local/opt/wordnet/dict")
FILES = {"NOUN": "noun", "PROPN": "noun", "VERB": "verb", "ADJ": "adj", "ADV": "adv"}
HOLONYMS = ("#m", "#p", "#s")
HYPERNYMS = ("@", "@i")
HOW_TO_INSTALL = "Install it (apt install wordnet-base), or set WNSEARCHDIR to the folder with its data.noun."


class Synset(NamedTuple):
    name: str
    """The first word, with its lexicographer file and its number there. Offsets vary between packages."""
    lexicographer_file: str
    words: tuple[str, ...]
    pointers: tuple[tuple[str, int], ...]


def wordnet_folder() -> Path | None:
    """Find WordNet's folder. If its own variable WNSEARCHDIR is set, look only there."""
    named = os.environ.get("WNSEARCHDIR")
    for folder in map(Path, [named] if named else FOLDERS):
        if all((folder / f"{kind}.{pos}").is_file() for kind in ("index", "data") for pos in FILES.values()):
            return folder
    return None


@lru_cache(maxsize=50_000)
def wordnet_features(folder: Path, lemma: str, upos: str) -> tuple[str, ...]:
    """An untagged word is tried as a noun, then as a verb, and so on."""
    listed = [pos for tag, pos in FILES.items() if upos in (tag, "") and lemma in _index(folder, pos)]
    if not listed:
        return ()
    pos = listed[0]
    _, count, *fields = _index(folder, pos)[lemma].split()
    senses = [_synset(folder, pos, int(offset)) for offset in fields[-int(count) :]]
    first = senses[0]
    features = ["in WordNet", f"first sense={first.name}", f"first file={first.lexicographer_file}"]
    features += [f"synonym={word}" for word in first.words]
    for sense in senses:
        features += [f"sense={sense.name}", f"file={sense.lexicographer_file}"]
        wholes = [(kind, offset) for kind, offset in sense.pointers if kind in HOLONYMS]
        features += [f"{kind}={_synset(folder, pos, offset).name}" for kind, offset in wholes]
    ancestors: list[str] = []
    while above := [offset for kind, offset in first.pointers if kind in HYPERNYMS]:
        first = _synset(folder, pos, above[0])
        if first.name in ancestors:  # WordNet 3.0 has a cycle among its verbs.
            break
        ancestors.append(first.name)
    return (*features, *(f"hypernym={name}" for name in ancestors))


@cache
def _index(folder: Path, pos: str) -> dict[str, str]:
    lines = (folder / f"index.{pos}").read_text(encoding="latin-1").splitlines()
    return dict(line.split(" ", 1) for line in lines if line[:1].strip())


@lru_cache(maxsize=50_000)
def _synset(folder: Path, pos: str, offset: int) -> Synset:
    with (folder / f"data.{pos}").open("rb") as file:
        file.seek(offset)
        _, lexicographer_file, _, count, *fields = file.readline().decode("latin-1").split()
    end = 2 * int(count, 16)
    starts = range(end + 1, end + 1 + 4 * int(fields[end]), 4)
    return Synset(
        f"{fields[0]}.{lexicographer_file}.{fields[1]}",
        lexicographer_file,
        tuple(fields[:end:2]),
        tuple((fields[start], int(fields[start + 1])) for start in starts),
    )
