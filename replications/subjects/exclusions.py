"""Who is left out of the acceptability experiment of White (2015), section 2.2.3."""

from collections.abc import Iterator
from pathlib import Path

from replications.subject import Figure, analysis_by_command, read


def replicate(shared: Path) -> Iterator[Figure]:
    path = shared / "data" / "white2015" / "acceptability_judgments.csv"
    settings = shared / "settings" / "white-validation.yaml"
    result = analysis_by_command("validation", path, "--settings", settings, "--where", "degree_frame=0")
    excluded, rows = result["tables"]["excluded"], read(path)
    kept = set(rows["submission"]) - {row["participation"] for row in excluded}
    theirs = set(rows["submission"][rows["authors_analysed"] == "1"])
    yield Figure("Submissions kept", 86, len(kept))
    yield Figure("Kept by only one of Florp and the authors", 0, len(kept ^ theirs))
    yield Figure("Excluded", 10, len(excluded))
    yield Figure("Excluded for agreement", 2, sum(row["rule"] == "peer_agreement" for row in excluded))
