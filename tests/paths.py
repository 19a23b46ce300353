"""Where the tests find the checkout and the reference data that lies beside it."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the reference data is not beside the checkout")
PARADIGMS = ROOT / "tests" / "paradigms"
