"""From a corpus to the draft of a spatial study, and the Next study tab: empty, in error and full."""

import io

import pytest
from playwright.sync_api import expect

from experiments.spec.build.design import read_design
from experiments.spec.files.archive import unpack
from tests.browser.workplace import LAPTOP, check_page, sign_in_link

pytestmark = [pytest.mark.xdist_group("admin_browser"), pytest.mark.slow]
expect.set_options(timeout=30_000)


def test_two_buttons_make_the_next_studies(server, browser):
    page = browser.new_page(**LAPTOP, base_url=server.url)
    page.goto(sign_in_link(server, "chainer"))

    def click(name):
        page.get_by_role("button", name=name).first.click()

    def save():
        click("5. Review")
        click("Save without opening")
        page.wait_for_url("**/studies/*/")
        return page.url.split("/")[-2]

    page.goto("/admin/new/corpus/")
    page.get_by_label("Sentences for each verb").fill("4")
    click("Try it on the example corpus")
    norming = save()
    page.get_by_role("link", name="Next study").click()
    expect(page.get_by_text("Nobody has finished this study yet.")).to_be_visible()
    check_page(page, "next-empty")
    tab = page.url

    server.run("simulate", norming, "--participants", 24)
    click("Make the similarity study")
    expect(page.get_by_role("alert")).to_contain_text("There is no coding yet")
    check_page(page, "next-error")

    server.run("code", norming, "--accept")
    click("Make the similarity study")
    expect(page.get_by_text("Here is a draft of the similarity study")).to_be_visible()
    similarity = save()
    server.run("simulate", similarity, "--participants", 5)
    page.goto(tab)
    expect(page.get_by_role("link", name=similarity)).to_be_visible()
    expect(page.get_by_label("The similarity study, once")).to_have_value(similarity)
    check_page(page, "next-full")
    click("Make the spatial study")
    expect(page.get_by_text("32 training sets for 4 true verbs")).to_be_visible()
    page.close()


def test_the_corpus_form_leads_only_to_studies_that_the_chain_can_finish(server, browser):
    page = browser.new_page(**LAPTOP, base_url=server.url)
    page.goto(sign_in_link(server, "short-of-sentences"))
    page.goto("/admin/new/corpus/")
    rows = (f"I/PRP think/VBP the/DT {noun}/NN is/VBZ here/RB ./." for noun in ("cat", "dog", "bus"))
    table = {"name": "few.csv", "mimeType": "text/csv", "buffer": "\n".join(["sentence", *rows]).encode()}
    page.get_by_label("Corpus files").set_input_files(table)
    page.get_by_label("Verbs", exact=True).fill("think")
    page.get_by_role("button", name="Make the study").click()
    expect(page.get_by_role("alert")).to_contain_text("'think' has 3 usable sentences")
    assert "Ask for 3" not in page.get_by_role("alert").text_content()

    page.get_by_label("Sentences for each verb").fill("3")
    page.get_by_role("button", name="Try it on the example corpus").click()
    expect(page.get_by_text("cannot lead to a spatial study")).to_be_visible()
    folder = page.request.get(f"{page.url.partition('#')[0]}folder.zip").body()
    page.close()
    assert read_design(unpack(io.BytesIO(folder), "study.zip")).spec.recruitment.id_parameter == "id"
