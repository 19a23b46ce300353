"""The example studies. Each folder of experiments/examples is one, and is offered wherever a study begins.

A folder has the name of a task, or its study.yaml begins with the line `# Paradigm: Title. One sentence.`
"""

import re
from pathlib import Path
from typing import Any, NamedTuple

from analysis.errors import FlorpError, suggestion
from experiments.spec.files.folder import STUDY_FILE, write_folder
from experiments.spec.files.rewriting import read_definition, write_definition
from experiments.spec.schema.blocks import parse_task_block
from experiments.spec.schema.study import FORMAT

EXAMPLES = Path(__file__).parents[2] / "examples"
UNTITLED = "Untitled study"
PARADIGM = re.compile(r"# Paradigm: (.+?)\. (.+)")
KEYS_OF_A_TRIAL = ("task", "options", "show", "keys", "timeout", "trial", "markup")


class Paradigm(NamedTuple):
    title: str
    summary: str


def example_names() -> list[str]:
    return sorted(file.parent.name for file in EXAMPLES.glob(f"*/{STUDY_FILE}"))


def paradigm_of(name: str) -> Paradigm | None:
    found = PARADIGM.match((EXAMPLES / name / STUDY_FILE).read_text(encoding="utf-8"))
    return Paradigm(*found.groups()) if found else None


def require_new_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FlorpError(
            "{folder} exists already. Name a new or empty folder.", code="folder_exists", folder=folder
        )


def slug_for_new(folder: Path) -> str:
    """Require a new folder, and derive a slug from its name so that studies do not overwrite each other."""
    require_new_folder(folder)
    return "-".join(re.findall(r"[A-Za-z0-9_]+", folder.resolve().name)).strip("_-")[:80] or "my-study"


def copy_example(name: str, folder: Path) -> None:
    files, slug = example_files(name), slug_for_new(folder)
    files[STUDY_FILE] = re.sub(rb"(?m)^slug: \S+", f'slug: "{slug}"'.encode(), files[STUDY_FILE])
    write_folder(folder, files)


def example_files(name: str) -> dict[str, bytes]:
    if name not in (names := example_names()):
        raise FlorpError(
            "There is no task or paradigm '{name}'. {hint}",
            code="no_such_task",
            name=name,
            hint=suggestion(name, names),
        )
    files = (file for file in sorted((EXAMPLES / name).rglob("*")) if file.is_file())
    return {file.relative_to(EXAMPLES / name).as_posix(): file.read_bytes() for file in files}


def starting_point(name: str, slug: str) -> dict[str, bytes]:
    """The files of a new study: the example's pages and its trial, without the stimuli."""
    files = example_files(name)
    example = read_definition(files[STUDY_FILE])
    tasks = [block for block in example["blocks"] if "items" in block]
    main = next((block for block in tasks if block.get("task") == name), tasks[0])
    pages = [
        {"name": "consent", "consent": "consent.md"},
        {"name": "instructions", "page": "instructions.md"},
    ]
    pages = [block for block in pages if f"{block['name']}.md" in files]
    trial = _without_files({key: main[key] for key in KEYS_OF_A_TRIAL if key in main}, files)
    definition = {"format": FORMAT, "slug": slug, "title": UNTITLED, "participants_per_list": 10}
    definition |= {key: example[key] for key in ("devices",) if key in example}
    # A paradigm's analyses carry over, unless they name a factor of the example's own.
    factors = parse_task_block(main).lists.all_factors
    analyses = [one for one in example.get("analyses", ()) if not any(each in str(one) for each in factors)]
    definition |= {"analyses": analyses} if analyses and paradigm_of(name) else {}
    if example.get("recruitment", {}).get("platform") == "invitation":
        definition |= {key: example[key] for key in ("participants_per_list", "recruitment")}
    written = write_definition(definition | {"blocks": [*pages, {"name": "main"} | trial]})
    return {(page := f"{block['name']}.md"): files[page] for block in pages} | {STUDY_FILE: written}


def _without_files(value: Any, files: dict[str, bytes]) -> Any:
    if isinstance(value, list):
        return [_without_files(each, files) for each in value]
    if not isinstance(value, dict):
        return value
    kept = (key for key, inner in value.items() if not (isinstance(inner, str) and inner in files))
    return {key: _without_files(value[key], files) for key in kept}


def is_example_consent(content: bytes) -> bool:
    return b"This is an example study." in content
