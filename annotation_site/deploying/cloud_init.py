"""The file that sets a server up from a provider's form for creating one."""

import json
import re
import shlex

from analysis.errors import FlorpError

FOLDER = "/opt/florp"


def cloud_init_file(source: str, arguments: list[str]) -> str:
    """`source` is what pip installs, and `arguments` are for `florp deploy`."""
    if not re.fullmatch(r"(florp(\[\w+\])? ?@ ?)?(git\+https://\S+|https://\S+\.whl([?#]\S*)?)", source):
        raise FlorpError(
            "The new server has to download Florp, so give git+https://… for a repository, or "
            "https://….whl for a wheel.",
            code="bad_source",
        )
    commands = [
        ["python3", "-m", "venv", FOLDER],
        ["env", "TMPDIR=/var/tmp", f"{FOLDER}/bin/pip", "install", "--no-cache-dir", source],
        [f"{FOLDER}/bin/florp", "deploy", *arguments],
    ]
    # A JSON string is also a YAML string.
    lines = "".join(f"  - {json.dumps(shlex.join(each))}\n" for each in commands)
    return f"#cloud-config\npackage_update: true\npackages: [git, python3-venv]\nruncmd:\n{lines}"
