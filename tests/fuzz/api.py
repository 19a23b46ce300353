"""Runs schemathesis against a throwaway Florp, and fails on any 5xx: `python -m tests.fuzz.api [FLAGS]`.

The flags go to `schemathesis run`. FLORP_TEST_DATABASE_URL chooses PostgreSQL, which is the stricter.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

from tests.deployment import Deployment
from tests.paths import ROOT

FLAGS = ["--checks", "not_a_server_error", "--phases", "coverage,fuzzing", "--mode", "all"]
FLAGS += ["--continue-on-failure", "--suppress-health-check", "all", "--generation-database", "none"]
DEFAULTS = ["--seed", "1", "--max-examples", "50", "--request-timeout", "60"]
LAST = "^(DELETE .*|POST .*/(close|pause|cancel|revoke|withdraw|finish))$"
"""These take away what the other routes need."""
STUDIES = {"annotators|cases|corpus": ["corpus"], "codings": ["typed"], "": ["ours", "typed", "corpus"]}


def real_values(path, ids):
    """By parameter, what exists, so that a request gets further than a 404."""
    is_upload = "/uploads/" in path
    rows = {"/jobs/": "job", "/preregistrations/": "preregistration"}
    rows["/analyses/"] = "upload_result" if is_upload else "result"
    has_row = re.search(r"\{(id|member|invitation)\}", path)
    return {
        "slug": ["ours"] if has_row else next(s for words, s in STUDIES.items() if re.search(words, path)),
        "ending": ["csv", "jsonl", "conllulex"],
        "token": ids["tokens"],
        "name": [ids["result_file"]],
        "id": [ids[name] for part, name in rows.items() if part in path],
        **{name: [ids[name]] for name in ("number", "upload", "member", "invitation")},
    }


def with_real_values(schema, ids):
    """Negative cases still try values outside these."""
    for path, operations in schema["paths"].items():
        real = real_values(path, ids)
        for operation in operations.values():
            for parameter in operation.get("parameters", []):
                if parameter["in"] == "path" and (values := real.get(parameter["name"])):
                    parameter["schema"].setdefault("enum", values)
    return schema


def keep_to_itself(florp):
    """Whatever a made-up request has it fetch, it asks nobody but itself."""
    theirs = ("FLORP_ENDPOINT_", "FLORP_PROLIFIC_", "NO_PROXY")
    florp.env = {name: value for name, value in florp.env.items() if not name.upper().startswith(theirs)}
    proxies = ["http_proxy", "https_proxy", "all_proxy"]
    florp.env |= dict.fromkeys([*proxies, *map(str.upper, proxies), "FLORP_PROLIFIC_URL"], florp.url)
    florp.env |= {"HF_HUB_OFFLINE": "1", "PYTHONPATH": str(ROOT)}


def main(flags):
    places = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    if not (schemathesis := shutil.which("schemathesis", path=places)):
        return "Install schemathesis first: pip install -e '.[dev,stress]'"
    with tempfile.TemporaryDirectory() as folder, Deployment(folder) as florp:
        keep_to_itself(florp)
        script = f"from tests.fuzz.seed import seed; seed({folder!r}, {florp.url!r})"
        ids = json.loads(florp.run("manage", "shell", "-v0", "-c", script).stdout)
        florp.serve()
        schema = httpx.get(f"{florp.url}/api/v1/schema", timeout=120).json()
        Path(folder, "schema.json").write_text(json.dumps(with_real_values(schema, ids)))
        command = [schemathesis, "run", "schema.json", "--url", florp.url, *FLAGS, *DEFAULTS, *flags]
        command += ["--header", f"Authorization: Token {ids['authorization']}"]
        failed = [
            subprocess.run([*command, f"--{which}-name-regex", LAST], cwd=folder).returncode
            for which in ("exclude", "include")
        ]
        log = florp.log.read_text()
    print(f"The server's log:\n{log}")
    # An export that breaks off, or a job that crashes, shows only there.
    return int(any(failed) or "Traceback" in log)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
