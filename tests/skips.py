"""Why tests may be skipped. Where FLORP_TEST_CI is set, a skip for any other reason is a failure."""

import os
from importlib.util import find_spec

import pytest

NO_MODELS = "torch, transformers or spaCy is missing, as where torch 2.13.0 has no wheel"
needs_models = pytest.mark.skipif(
    not all(map(find_spec, ("torch", "transformers", "spacy"))), reason=NO_MODELS
)

EXPECTED = {
    "the reference data is not beside the checkout",
    # Tests of one database only, in the run on the other.
    "FLORP_TEST_DATABASE_URL is not set",
    "PostgreSQL keeps its own files",
    # What CI neither needs nor installs.
    "Caddy is not installed",
    "WordNet is not installed",
    "spaCy's English pipeline is not installed",
    # What depends on the machine.
    "Making a small volume needs Linux and root.",
    "only Linux holds a process to RLIMIT_AS",
    "Lanes are for the CPU.",
}


def fail_if_unexpected(report):
    if report.skipped and os.environ.get("FLORP_TEST_CI") and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if reason not in EXPECTED:
            report.outcome = "failed"
            report.longrepr = f"Skipped, for a reason that tests/skips.py does not expect: {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_unexpected((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_unexpected((yield))
