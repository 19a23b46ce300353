"""How long `florp distractors` takes, and how good its distractors are.

    python -m benchmarks.distractors ../shared/data/reading [--judge HuggingFaceTB/SmolLM2-135M]

The sentences are the first 12 words of 100 sentences of the Natural Stories corpus. The command runs as a
user runs it, so its time includes starting and loading the model, which must have been downloaded. Every
distractor is then scored again in full, by GPT-2 for the thresholds and by the judge for its preference.
The judge sees only the words before the choice, as a reader does.

Exits 1 if the command takes over two minutes, if the judge prefers under 95% of the true words, or if the
column of weak distractors is wrong.
"""

import argparse
import resource
import subprocess
import sys
import time
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from analysis.distractors.settings import ENGLISH_MODEL, DistractorSettings
from analysis.distractors.slots import split_word
from analysis.language_models.scorers import load_scorer
from analysis.language_models.settings import ScoringSettings
from analysis.passages import Blank
from analysis.word_frequencies import zipf
from benchmarks.reading_sentences import sentences

SENTENCES, WORDS = 100, 12
MOST_SECONDS, LEAST_PREFERRED = 120, 0.95
ROUNDING = 0.001


def run_command(texts: list[str]) -> tuple[pd.DataFrame, float, float]:
    with TemporaryDirectory() as folder:
        pd.DataFrame({"sentence": texts}).to_csv(path := Path(folder, "items.csv"), index=False)
        began = time.perf_counter()
        line = [sys.executable, "-m", "florp", "distractors", str(path)]
        printed = subprocess.run(line, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    table = pd.read_csv(StringIO(printed), keep_default_na=False)
    return table, time.perf_counter() - began, usage.ru_utime + usage.ru_stime


def surprisals(model: str, blanks: list[Blank]) -> np.ndarray:
    answers: Any = load_scorer(model, ScoringSettings(start_token=True)).score(blanks)
    return np.array([[score.surprisal for score in answer.scores] for answer in answers])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--judge", default="HuggingFaceTB/SmolLM2-135M")
    parser.add_argument("--out", type=Path, help="save the distractors here")
    options = parser.parse_args()
    texts = [" ".join(words[:WORDS]) for words in sentences(options.folder) if len(words) >= WORDS]
    table, seconds, cpu_seconds = run_command(texts[:SENTENCES])
    print(f"{len(table)} sentences: {seconds:.0f} s, {cpu_seconds:.0f} CPU seconds", flush=True)
    if options.out:
        table.to_csv(options.out, index=False)

    blanks, marked = [], []
    for row in table.itertuples():
        words, others = row.sentence.split(), row.distractors.split()
        for at in range(1, WORDS):
            opening, word, _ = split_word(words[at])
            blanks.append(Blank(f"{' '.join(words[:at])} {opening}", "", (word, split_word(others[at])[1])))
            marked.append(f"{at + 1}: {others[at]}" in row.weak_distractors.split("; "))
    usual, (true, other) = DistractorSettings(), surprisals(ENGLISH_MODEL, blanks).T
    margin, weak = other - np.maximum(usual.bits, true + usual.more_bits), np.array(marked)
    wrongly_marked = int(np.where(weak, margin > ROUNDING, margin < -ROUNDING).sum())
    print(f"Pass both: {np.mean(margin >= 0):.1%} of {len(blanks):,}; {wrongly_marked} marked wrongly")
    lengths = np.abs(np.diff([list(map(len, blank.choices)) for blank in blanks]))
    zipfs = np.array([[zipf(word, "en") for word in blank.choices] for blank in blanks])
    gaps, is_common = np.abs(np.diff(zipfs).ravel()), zipfs[:, 0] > 5
    print(f"Within a letter: {np.mean(lengths <= 1):.1%}; within two: {np.mean(lengths <= 2):.1%}")
    print(f"Median Zipf gap: {np.median(gaps[~is_common]):.2f}; above 5, {np.median(gaps[is_common]):.2f}")
    uses = pd.Series([blank.choices[1].lower() for blank in blanks]).value_counts()
    print(f"Different words: {len(uses)}; the commonest comes {uses.iloc[0]} times", flush=True)
    preferred = np.diff(surprisals(options.judge, blanks)).ravel() > 0
    print(f"The judge prefers the true word: {preferred.mean():.1%}; weak, {preferred[weak].mean():.1%}")
    return int(seconds > MOST_SECONDS or preferred.mean() < LEAST_PREFERRED or wrongly_marked > 0)


if __name__ == "__main__":
    sys.exit(main())
