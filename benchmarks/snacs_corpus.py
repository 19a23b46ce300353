"""How long a large corpus takes to read and to write back, beside merely splitting its lines into cells.

    python benchmarks/snacs_corpus.py CORPUS.conllulex [--sentences 50000]

The corpus is repeated up to that size. Times are CPU seconds. Exits 1 if it does not come back unchanged.
"""

import argparse
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from analysis.formats.packing import unpack
from analysis.snacs.corpus_files.parsing import read_corpus
from analysis.snacs.corpus_files.writing import write_corpus


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--sentences", type=int, default=50_000)
    given = parser.parse_args()
    name = given.corpus.name
    content = unpack(given.corpus.read_bytes(), name)
    content *= math.ceil(given.sentences / len(read_corpus(content, name).sentences))
    splitting = timed(lambda: [line.split("\t") for line in content.decode().split("\n")])[1]
    corpus, reading = timed(lambda: read_corpus(content, name))
    format, targets = corpus.format, {place: each.targets for place, each in enumerate(corpus.sentences)}
    del corpus
    written, writing = timed(lambda: write_corpus(content, name, format, targets))
    print(f"{len(targets):,} sentences, {len(content) / 1e6:.0f} MB")
    for step, seconds in (("split", splitting), ("read", reading), ("write", writing)):
        print(f"{step:<6} {seconds:6.1f} s {seconds / splitting:5.1f} × splitting")
    return int(written != content)


if __name__ == "__main__":
    sys.exit(main())
