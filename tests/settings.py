"""The product's own settings, in a throwaway home. FLORP_TEST_DATABASE_URL chooses PostgreSQL."""

import atexit
import os
import shutil
import tempfile

os.environ["FLORP_HOME"] = tempfile.mkdtemp(prefix="florp-test-")
atexit.register(shutil.rmtree, os.environ["FLORP_HOME"], ignore_errors=True)
# Whatever a developer's shell points at holds real data.
for name in ("DATABASE_URL", "REDIS_URL", "FLORP_URL", "FLORP_PROXIES", "EMAIL_URL", "FLORP_PROLIFIC_TOKEN"):
    os.environ.pop(name, None)
if url := os.environ.get("FLORP_TEST_DATABASE_URL"):
    os.environ["DATABASE_URL"] = url
# The tests already fill the cores, and a library's idle threads spin.
for library in ("OMP", "OPENBLAS"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")

from annotation_site.settings import *  # noqa: E402, F403
from annotation_site.settings import DATABASES, FLORP_HOME  # noqa: E402

os.environ.pop("DATABASE_URL", None)
# On SQLite, a file rather than memory, so that threads meet the real locks.
DATABASES["default"]["TEST"] = {"NAME": f"test_florp_{os.getpid()}" if url else FLORP_HOME / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise each test client lists every static file anew. The real servers of other tests still do.
WHITENOISE_AUTOREFRESH = True
