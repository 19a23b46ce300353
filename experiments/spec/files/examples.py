"""The example studies: one for each task type."""

import re
from pathlib import Path

from analysis.errors import FlorpError
from experiments.spec.files.folder import STUDY_FILE, write_folder
from experiments.spec.files.rewriting import read_definition, write_definition
from experiments.spec.schema.study import FORMAT
from experiments.task_types.registry import get_task_type

EXAMPLES = Path(__file__).parents[2] / "examples"
UNTITLED = "Untitled study"


def require_new_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FlorpError(
            "{folder} exists already. Name a new or empty folder.", code="folder_exists", folder=folder
        )


def slug_for_new(folder: Path) -> str:
    """Require a new folder, and derive a slug from its name so that studies do not overwrite each other."""
    require_new_folder(folder)
    return "-".join(re.findall(r"[A-Za-z0-9_]+", folder.resolve().name)).strip("_-")[:80] or "my-study"


def copy_example(task: str, folder: Path) -> None:
    files, slug = example_files(task), slug_for_new(folder)
    files[STUDY_FILE] = re.sub(rb"(?m)^slug: \S+", f'slug: "{slug}"'.encode(), files[STUDY_FILE])
    write_folder(folder, files)


def example_files(task: str) -> dict[str, bytes]:
    get_task_type(task)
    return {file.name: file.read_bytes() for file in (EXAMPLES / task).iterdir()}


def starting_point(task: str, slug: str) -> dict[str, bytes]:
    """The files of a new study: its task's example without the stimuli."""
    files = example_files(task)
    example = read_definition(files[STUDY_FILE])
    options = next(block for block in example["blocks"] if block.get("task") == task).get("options", {})
    options = {
        key: value for key, value in options.items() if not (isinstance(value, str) and value in files)
    }
    blocks = [
        {"name": "consent", "consent": "consent.md"},
        {"name": "instructions", "page": "instructions.md"},
        {"name": "main", "task": task, "options": options},
    ]
    definition = {"format": FORMAT, "slug": slug, "title": UNTITLED, "participants_per_list": 10}
    if example.get("recruitment", {}).get("platform") == "invitation":
        definition |= {key: example[key] for key in ("participants_per_list", "recruitment")}
    pages = {name: files[name] for name in ("consent.md", "instructions.md")}
    return pages | {STUDY_FILE: write_definition(definition | {"blocks": blocks})}


def is_example_consent(content: bytes) -> bool:
    return b"This is an example study." in content
