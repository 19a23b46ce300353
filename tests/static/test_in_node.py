"""The pages' logic, without a browser. Playwright brings a Node.js, so `make test` needs no other."""

import subprocess
from pathlib import Path

import playwright
import pytest

NODE = Path(playwright.__file__).with_name("driver") / "node"


@pytest.mark.parametrize("file", sorted(Path(__file__).parent.rglob("*.test.js")), ids=lambda file: file.name)
def test_in_node(file):
    done = subprocess.run([NODE, "--test", file], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
