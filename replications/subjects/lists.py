"""The lists of White's (2015) norming study, made from its study file."""

from collections.abc import Iterator
from io import StringIO
from pathlib import Path

from replications.subject import Figure, command, read


def replicate(shared: Path) -> Iterator[Figure]:
    rows = read(StringIO(command("lists", shared / "studies" / "white-hsp")))
    lists = [own for _, own in rows.groupby("list")]
    yield Figure("Lists", 20, len(lists))
    yield Figure("Lists of 40 items", 20, sum(len(own) == 40 for own in lists))
    keys = ["verb", "context", "lexical"]
    combinations = rows[keys].nunique().prod()
    complete = sum(len(own) == combinations and not own.duplicated(keys).any() for own in lists)
    yield Figure("Lists with each verb, context and lexical level once", 20, complete)
    yield Figure("Items on exactly one list", 800, int((rows["item"].value_counts() == 1).sum()))
    yield Figure("Sentences twice on a list", 0, int(rows.duplicated(["list", "sentence_id"]).sum()))
