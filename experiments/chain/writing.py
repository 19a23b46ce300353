"""Builds the folder of a next study, including what it takes over from the earlier one."""

from collections.abc import Collection, Mapping
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from analysis.columns import as_text
from analysis.formats.writers import FORMATS, Column
from experiments.chain.earlier import Earlier
from experiments.spec.build.design import Design, read_design
from experiments.spec.files.examples import example_files
from experiments.spec.files.folder import STUDY_FILE, FolderInMemory
from experiments.spec.files.rewriting import read_definition, write_definition
from experiments.spec.schema.study import FORMAT

PAGES = Path(__file__).parent / "pages"
SCALE = {"points": 7, "low": "not at all alike", "high": "the same meaning"}
PROMPT = "How alike in meaning are these two verbs?"
SIMULATED = "This study was made from simulated answers. Make it again once people have answered."


class NextStudy(NamedTuple):
    design: Design
    summary: str
    warnings: list[str]


def frame_csv(table: pd.DataFrame, typed: Collection[str] = ()) -> bytes:
    """The columns in `typed` began as participants' answers, and must not run as formulas."""
    columns = [Column(name, "text", name in typed) for name in table.columns]
    return b"".join(FORMATS["csv"].write(columns, [table.apply(as_text).fillna("").to_numpy().tolist()]))


def page(name: str) -> bytes:
    return (PAGES / name).read_bytes()


def assemble(
    earlier: Earlier,
    definition: dict[str, Any],
    files: Mapping[str, bytes],
    notes: list[str],
    *,
    simulated: bool,
) -> Design:
    """Build a study from the earlier one's language, consent and screeners, and the new blocks."""
    before = dict(earlier.files or example_files("hsp"))
    blocks = takewhile(lambda block: "task" not in block, read_definition(before[STUDY_FILE])["blocks"])
    opening = [block for block in blocks if "page" not in block]
    if not any("consent" in block for block in opening):
        notes.append("The earlier study has no consent page, so neither has this one.")
    elif earlier.files:
        notes.append("The consent page is the earlier study's. Check that it fits this one.")
    else:
        notes.append("The consent page is an example. Replace it with your own.")
    own = {block["name"] for block in definition["blocks"]}
    for number, block in enumerate(opening, 1):
        if block["name"] in own:
            block["name"] += " first"
        if block.get("consent") in files:
            before[renamed := f"consent-{number}.md"] = before[block["consent"]]
            block["consent"] = renamed
    language = earlier.spec.language if earlier.spec else "en"
    if language.split("-")[0].lower() != "en":
        notes.append("The title, instructions and scale labels are in English. Translate them.")
    if simulated:
        notes.insert(0, SIMULATED)
    title = f"{definition['title']} (from simulated answers)" if simulated else definition["title"]
    keys = {"format": FORMAT, "slug": definition["slug"], "title": title, "language": language}
    keys |= definition | {"title": title, "blocks": [*opening, *definition["blocks"]]}
    design = read_design(
        FolderInMemory(before | dict(files) | {STUDY_FILE: write_definition(keys)}, earlier.media)
    )
    notes += design.warnings
    return design
