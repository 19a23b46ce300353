"""Training sets: each verb's sentences in each condition, split by how informative they were."""

import random
from collections.abc import Sequence

import pandas as pd

from analysis.errors import FlorpError
from analysis.prose import counted, listed
from experiments.materials.settings import FEWEST_FOR_TRAINING

SCORE = "informativity_score"


def training_sets(items: pd.DataFrame, keys: Sequence[str], notes: list[str]) -> pd.DataFrame:
    """The items, once for each set that they are in, with its `list`, `informativity` and `training_size`.

    A big set is the half on one side of the median, and a small one the quarter furthest from it.
    """
    sets, sizes, tied = list[pd.DataFrame](), set(), 0
    if unscored := int(items[SCORE].isna().sum()):
        notes.append(f"Left out {counted(unscored, 'sentence')} with no informativity score.")
    for cell, rows in items.groupby(list(keys)):
        rows = rows.dropna(subset=SCORE)
        if len(rows) < FEWEST_FOR_TRAINING:
            raise FlorpError(
                "Training sets take at least {fewest_for_training} scored sentences for each verb in each "
                "condition, and {cell} has {count}. Run the norming study with more.",
                code="too_few_sentences",
                fewest_for_training=FEWEST_FOR_TRAINING,
                cell="/".join(cell),
                count=len(rows),
            )
        # Break ties at random, because the table's order may follow the corpus.
        shuffled = random.Random(repr(cell)).sample(list(rows.sort_values("item").index), len(rows))
        rising = rows.loc[shuffled].sort_values(SCORE, kind="stable")
        sizes.add(len(rows))
        for informativity, ranked in (("low", rising), ("high", rising[::-1])):
            for size, count in (("big", len(rows) // 2), ("small", len(rows) // 4)):
                tied += ranked[SCORE].iloc[count - 1] == ranked[SCORE].iloc[count]
                named = {"list": len(sets) + 1, "informativity": informativity, "training_size": size}
                sets.append(ranked[:count].assign(**named))
    if len(bigs := sorted({size // 2 for size in sizes})) > 1:
        notes.append(
            f"Verbs or conditions differ in their numbers of sentences, so big sets have "
            f"{listed([str(each) for each in bigs])} of them."
        )
    if tied:
        notes.append(f"Chance settled a tie in informativity at the edge of {counted(tied, 'training set')}.")
    return pd.concat(sets, ignore_index=True)
