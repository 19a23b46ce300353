"""The corpus of Schneider et al. (2018), Table 1, and agreement on The Little Prince."""

from collections.abc import Iterator
from pathlib import Path

import florp
from replications.subject import Figure, rounded

TABLE_1 = {
    "documents": (192, 184),
    "sentences": (554, 535),
    "tokens": (5394, 5381),
    "targets": (453, 480),
    "role_is_function": (291, 310),
    "prepositions": (341, 366),
    "multiword": (25, 24),
    "infinitives": (26, 20),
    "genitive_clitics": (6, 1),
    "possessive_pronouns": (80, 93),
    "labels": (46, 44),
    "roles": (43, 41),
    "functions": (38, 37),
    "pairs": (79, 87),
    "pairs_of_one_label": (33, 34),
}
ONE_FEWER = {("dev", "roles"), ("dev", "functions")}
NOT_PRINTED = "The paper's five annotators are not in the data. This is from the later double annotation."


def replicate(shared: Path) -> Iterator[Figure]:
    data = shared / "data" / "streusle"
    for place, split in enumerate(("dev", "test")):
        summary = florp.analyze("snacs_corpus", data / "v4.0" / f"streusle.ud_{split}.conllulex").summary
        for key, published in TABLE_1.items():
            name = f"Table 1, {split}: {key.replace('_', ' ')}"
            if (split, key) in ONE_FEWER:
                yield Figure(
                    name, published[place], summary[key], None, note="The released file has one fewer."
                )
            else:
                yield Figure(name, published[place], summary[key])
    summary = florp.analyze("snacs_agreement", data / "little_prince_double_annotation.csv").summary
    yield Figure("Little Prince: targets", 1521, summary["targets"], note=NOT_PRINTED)
    for side, agreement, kappa in (("role", 0.756, 0.744), ("function", 0.809, 0.793)):
        yield rounded(f"Little Prince: agreement on the {side}", agreement, summary[side], 3)
        yield rounded(f"Little Prince: pooled kappa for the {side}", kappa, summary[f"{side}_kappa"], 3)
