"""An earlier Florp to measure beside this one. Install it in an environment of its own."""

from pathlib import Path

from tests.deployment import Deployment


def earlier_florp(folder: Path, program: str) -> Deployment:
    # With this copy on its path, it would run today's code.
    return Deployment(folder, program=program, env={"PYTHONPATH": ""})
