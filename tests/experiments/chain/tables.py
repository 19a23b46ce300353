"""Tables from which a next study can be worked out by hand."""

from itertools import product

import pandas as pd

NOUNS = ["kettle", "garden", "ladder", "pillow", "basket", "meadow", "pencil", "jacket"]
OTHERS = ["hope", "see", "tell", "need"]


def scored_items():
    """Eight sentences a verb, in two versions. The real ones rise in informativity, and the others fall."""
    return pd.DataFrame(
        {
            "item": f"{verb}-{number}-{lexical}",
            "sentence_id": f"s{number}",
            "verb": verb,
            "lexical": lexical,
            "sentence": f"___ about the {noun}." if number % 2 else f"She ___ the {noun} fell.",
            "placeholder": "florp" if number % 2 else "florps",
            "true_word": verb if number % 2 else f"{verb}s",
            "memory_options": {0: f"{noun}|river", 2: f"{noun}|{verb}s"}.get(number, ""),
            "informativity_score": (number if lexical == "real" else 7 - number) / 10,
        }
        for verb, lexical, (number, noun) in product(["think", "want"], ["real", "nonce"], enumerate(NOUNS))
    )


def ratings():
    """For think the others rise in the order of OTHERS, and for want they fall."""
    return pd.DataFrame(
        {"participant": rater, "verb1": verb, "verb2": other, "response": 1 + n if verb == "think" else 4 - n}
        for rater, verb, (n, other) in product("ab", ["think", "want"], enumerate(OTHERS))
    )


def write_spatial(folder):
    from experiments.chain.earlier import Earlier
    from experiments.chain.spatial import spatial_study
    from experiments.spec.files.folder import write_folder

    made = spatial_study(Earlier(scored_items()), Earlier(ratings()), None, folder.name)
    write_folder(folder, made.design.files)
    return folder
