"""GPT-2's surprisal of each word, beside minicons' and against people's reading times.

    pip install --no-deps --target /tmp/peer minicons wonderwords
    PYTHONPATH=/tmp/peer python -m benchmarks.surprisal ../shared/data/reading

Both use the Natural Stories corpus. With minicons, 60 sentences are compared after a start token, with and
without the correction for word ends. Then each story is scored whole, although it is longer than the model's
window, and `reading_times` regresses the words' log mean times on their surprisal, length and frequency, and
on those of the two words before. The gain in log-likelihood is that of the three surprisal terms, by least
squares, for each story in turn from a fit to the other nine.

Exits 1 if a word's surprisal differs from minicons' by over 0.001 bits, or if surprisal gains nothing.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm

import florp
from analysis.chunks import Chunk
from analysis.language_models.requests import ChunkedText
from analysis.language_models.scorers import Scorer, load_scorer
from analysis.pretrained_models import model_folder
from analysis.word_frequencies import zipf
from benchmarks.reading_sentences import natural_stories, sentences

MODEL = "openai-community/gpt2"
COMPARED, TOLERANCE = 60, 0.001
COVARIATES = ["surprisal", "length", "frequency"]


def surprisals(scorer: Scorer, texts: list[list[str]], word_ends: bool = True) -> list[float]:
    chunks = (tuple(Chunk(word, space_before=at > 0) for at, word in enumerate(words)) for words in texts)
    answers: Any = scorer.score([ChunkedText(each, word_ends=word_ends) for each in chunks])
    return [score.surprisal for answer in answers for score in answer.scores]


def by_minicons(peer: Any, texts: list[list[str]], word_ends: bool) -> list[float]:
    """Its tokens' surprisals, summed from each token that begins with a space."""
    found: list[float] = []
    for words in texts:
        options = {"surprisal": True, "base_two": True, "bos_token": True, "bow_correction": word_ends}
        [(_, *tokens)] = peer.token_score(" ".join(words), decode=False, **options)
        for at, (token, bits) in enumerate(tokens):
            found += [0.0] if not at or token.startswith("Ġ") else []
            found[-1] += bits
    return found


def held_out_gain(words: pd.DataFrame) -> float:
    lagged = {lag: words.groupby("story")[COVARIATES].shift(lag) for lag in range(3)}
    x = pd.concat(lagged, axis="columns").dropna()
    y, story = np.log(words["geometric_mean_ms"][x.index]).to_numpy(), words["story"][x.index].to_numpy()

    def loglik(columns: pd.DataFrame) -> float:
        matrix, total = np.column_stack([np.ones(len(y)), columns]), 0.0
        for held in (story == each for each in np.unique(story)):
            residuals = y - matrix @ np.linalg.lstsq(matrix[~held], y[~held])[0]
            total += norm.logpdf(residuals[held], scale=residuals[~held].std()).sum()
        return total

    return loglik(x) - loglik(x.drop(columns="surprisal", level=1))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    from minicons.scorer import IncrementalLMScorer

    scorer, peer = load_scorer(MODEL), IncrementalLMScorer(str(model_folder(MODEL, None)))
    every = sentences(folder)
    texts, gaps = every[:: len(every) // COMPARED][:COMPARED], []
    for word_ends in (True, False):
        ours, theirs = surprisals(scorer, texts, word_ends), by_minicons(peer, texts, word_ends)
        gaps.append(np.abs(np.subtract(ours, theirs)).max())
        print(
            f"word_ends={word_ends}: over {len(ours):,} words, the largest gap is {gaps[-1]:.5f} bits",
            flush=True,
        )

    words = natural_stories(folder)
    words["surprisal"] = surprisals(scorer, [list(story) for _, story in words.groupby("story")["word"]])
    settings = {"groups": ["participant", "story"], "value": "geometric_mean_ms", "trim": "none"}
    result = florp.analyze(
        "reading_times", words.assign(participant="all"), covariates=COVARIATES, **settings
    )
    columns = ["covariate", "lag", "estimate_ms", "ci_low_ms", "ci_high_ms"]
    print(result.tables["covariates"][columns].round(2).to_string(index=False))
    gain = held_out_gain(
        words.assign(length=words["word"].str.len(), frequency=words["word"].map(_frequency))
    )
    print(f"Held-out gain in log-likelihood from surprisal: {gain:.0f}, or {gain / len(words):.4f} a word")
    return int(max(gaps) > TOLERANCE or gain <= 0)


def _frequency(word: str) -> float:
    return zipf(word, "en")


if __name__ == "__main__":
    sys.exit(main())
