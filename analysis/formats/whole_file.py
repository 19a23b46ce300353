"""Writing a file so that a failure or an interruption leaves the earlier one as it was."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from analysis.errors import FlorpError

TEMPORARY_PREFIX = ".florp-"


@contextmanager
def whole_file(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """A `private` file is readable only by its owner. Any other file keeps the permissions that it had."""
    if path.exists() and not path.is_file():
        # A pipe or a device must be written to, not replaced.
        with path.open("wb") as file:
            yield file
        return
    if not path.parent.is_dir():
        raise FlorpError("There is no folder {parent}. Make it first.", code="no_folder", parent=path.parent)
    target = path.resolve()
    mode = 0o600 if private else target.stat().st_mode if target.exists() else 0o666
    temporary = target.with_name(TEMPORARY_PREFIX + secrets.token_hex(6))
    try:
        with open(temporary, "xb", opener=partial(os.open, mode=mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        if error.filename == str(temporary):
            error.filename = str(path)
        raise
    finally:
        temporary.unlink(missing_ok=True)
