"""Which tests are repeated on PostgreSQL, and which share a process.

The rule: a test that uses a database is marked `database`, and .ci/run repeats it on PostgreSQL. Those that
use Django's get the mark here, and those that only start a `Deployment` carry it themselves. A test opts out
with `any_database` if its time goes into a model, a simulation or a page, and repeated tests make the same
queries.
"""

import pytest

DATABASE_FIXTURES = {"db", "transactional_db", "django_db_setup"}


def _is_slow(test):
    return bool(test.get_closest_marker("slow"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for test in items:
        uses_database = test.get_closest_marker("django_db") or DATABASE_FIXTURES & set(test.fixturenames)
        if uses_database and not test.get_closest_marker("any_database"):
            test.add_marker("database")
        # A file's tests then share their fixtures and imports.
        if not test.get_closest_marker("xdist_group"):
            test.add_marker(pytest.mark.xdist_group(test.nodeid.partition("::")[0].replace("/", ".")))


@pytest.hookimpl(trylast=True, specname="pytest_collection_modifyitems")
def pytest_long_files_first(items):
    """So that no process is left with a long file when the others have finished."""
    long = {test.path for test in items if _is_slow(test)}
    items.sort(key=lambda test: ("browser" not in test.path.parts, test.path not in long))
