"""Researchers in the study editor."""

import io

import pytest
from playwright.sync_api import expect

from experiments.spec.files.archive import pack, unpack
from experiments.spec.files.rewriting import read_definition
from tests.browser.workplace import LAPTOP, sign_in_link

expect.set_options(timeout=30_000)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def saved(page):
    expect(page.locator("#saved")).to_have_text("Draft saved")


def upload(page, label, name, content):
    page.get_by_label(label).set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})


def begin_from(page, files):
    upload(page, "The folder, as a zip file", "study.zip", pack("study", files))
    press(page, "Upload")
    page.wait_for_url("**/drafts/**")


def stored(page):
    """The definition and the files that the server holds for the page's draft."""
    reply = page.context.request.get(page.url.partition("#")[0] + "folder.zip")
    files = unpack(io.BytesIO(reply.body()), "draft")
    return read_definition(files["study.yaml"]), files


@pytest.fixture(scope="module")
def researchers(server, browser):
    """Gives the browser of a superuser of this name, who is signed in. No script may fail."""
    contexts, faults = {}, []

    def researcher(name):
        if name not in contexts:
            contexts[name] = browser.new_context(**LAPTOP)
            contexts[name].on("weberror", lambda fault: faults.append(fault.error.stack))
            (page := contexts[name].new_page()).goto(sign_in_link(server, name, superuser=True))
            page.close()
        return contexts[name]

    yield researcher
    for context in contexts.values():
        context.close()
    assert not faults
