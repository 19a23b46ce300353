"""Writes fits.json: what R gives for the models in designs.py. It needs the packages that fit.R loads.

python -m tests.analysis.mixed.reference.generate
"""

import json
import subprocess
import tempfile
from pathlib import Path

from tests.analysis.mixed.designs import CENTRED, GROUPS, MODELS, experiment

HERE = Path(__file__).parent

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        table, job = Path(folder, "table.csv"), Path(folder, "job.json")
        experiment().to_csv(table, index=False)
        models = {name: settings | {"centred": CENTRED.get(name)} for name, settings in MODELS.items()}
        job.write_text(json.dumps({"table": str(table), "groups": GROUPS, "models": models}))
        subprocess.run(["Rscript", HERE / "fit.R", job, HERE / "fits.json"], check=True)
