"""The SNACS editor in Chromium: the keys that a target takes, and how soon a large corpus opens.

    python -m benchmarks.annotation keys CORPUS [--learn-from CORPUS]
    python -m benchmarks.annotation opening [--sentences 50000]

`keys` gives a corpus its own labels again, by keyboard, and checks the export. Exits 1 past a median of 3.
`opening` times Start and a later return, beside a corpus of 100 sentences. Exits 1 past a second.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import httpx
from playwright.sync_api import Browser, Page

from analysis.snacs.corpus_files.parsing import read_corpus
from analysis.snacs.inventory import built_in
from analysis.snacs.sentences import Target
from experiments.task_types.supersenses.proposals import is_allowed
from experiments.task_types.supersenses.responses import written
from tests.browser.chromium import DESKTOP, chromium, serving
from tests.studies import write_study

MOST_KEYS, MOST_SECONDS = 3, 1
WORDS = "the old miller walked his dog to a bridge over our river at dusk"
OFFERS = "[...document.querySelectorAll('#offers li span')].map((each) => each.textContent)"


def invited(browser: Browser, api: httpx.Client, slug: str, name: str) -> Page:
    page = browser.new_context(**DESKTOP).new_page()
    page.goto(api.post(f"studies/{slug}/annotators", json={"name": name}).json()["link"])
    page.get_by_role("button", name="Start").wait_for()
    page.wait_for_timeout(100)
    return page


def label(page: Page, target: Target) -> int:
    """Types the role, and then the function, until the pair is among the nine on offer. Returns the keys."""
    role, function = (each.removeprefix("p.").lower() for each in (target.role, target.function))
    wanted, keys, letters, has_role = written(target.role, target.function), 0, iter(role), False
    while wanted not in (offers := page.evaluate(OFFERS)):
        if not has_role and function != role and offers[0].split()[0].lower() == role:
            key, letters, has_role = " ", iter(function), True
        else:
            key = next(letters)
        page.keyboard.type(key)
        keys += 1
    page.keyboard.type(str(offers.index(wanted) + 1))
    return keys + 1


def keys(home: Path, corpus: Path, learn_from: Path | None) -> int:
    files = {each.name: each.read_bytes() for each in (corpus, learn_from) if each}
    options = {"learn_from": learn_from.name} if learn_from else {}
    block = {"name": "main", "task": "snacs", "items": corpus.name, "options": options}
    sentences, counts = read_corpus(files[corpus.name], corpus.name).sentences, []
    folders = [write_study(home / "study", files, blocks=[block])]
    with serving(home, folders, workers=False) as server, chromium() as browser, server.researcher() as api:
        page = invited(browser, api, "small", "A1")
        page.keyboard.press("Enter")
        for number, sentence in enumerate(sentences, 1):
            page.get_by_text(f"{number} of {len(sentences)}", exact=True).wait_for()
            for target in sentence.targets:
                assert is_allowed(target.role, target.function, built_in()), f"Not of 2.6: {target}"
                counts.append(label(page, target))
            if not sentence.targets:
                page.keyboard.press("Enter")
        page.get_by_text("You have done them all").wait_for()
        exported = api.get("studies/small/corpus.conllulex?annotator=A1").content
    assert exported == files[corpus.name], "The labels that were typed are not the corpus's."
    empty = sum(not sentence.targets for sentence in sentences)
    print(
        f"{len(counts)} targets: median {statistics.median(counts):g} keys, "
        f"mean {statistics.mean(counts):.2f}, most {max(counts)}; "
        f"{counts.count(1) / len(counts):.0%} took one. {empty} sentences with no target took a key each."
    )
    return int(statistics.median(counts) > MOST_KEYS)


def made_up(count: int) -> str:
    rng, words = random.Random(1), WORDS.split()
    rows = (f"d{n // 20},{' '.join(rng.choices(words, k=18))} .,3; 9; 14\n" for n in range(count))
    return "document,tokens,targets\n" + "".join(rows)


def until_the_editor(page: Page, act: Callable[[], object]) -> float:
    began = time.perf_counter()
    act()
    page.wait_for_function("() => document.activeElement.id === 'box'")
    return time.perf_counter() - began


def opening(home: Path, count: int) -> int:
    block, slowest = {"name": "main", "task": "snacs", "items": "sentences.csv"}, {}
    sizes = {"warm-up": 10, "small": 100, "large": count}
    folders = [
        write_study(home / s, {"sentences.csv": made_up(n)}, slug=s, blocks=[block]) for s, n in sizes.items()
    ]
    with serving(home, folders, workers=False) as server, chromium() as browser, server.researcher() as api:
        for slug, size in sizes.items():
            times = []
            for name in ("A1", "A2", "A3"):
                page = invited(browser, api, slug, name)
                times.append(until_the_editor(page, lambda page=page: page.keyboard.press("Enter")))
            token = page.evaluate("Object.entries(localStorage).find(([key]) => key.endsWith(':token'))[1]")
            response = {"targets": [{"tokens": [3], "role": "Locus"}]}
            for first in range(1, size - 1, 1000):
                answers = [
                    {"position": n, "response": response} for n in range(first, min(first + 1000, size))
                ]
                api.post(f"participations/{token.strip(chr(34))}/answers", json={"answers": answers})
            returning = until_the_editor(page, page.reload)
            assert page.locator("#count").inner_text() == f"{size} of {size}"
            slowest[slug] = max(*times, returning)
            starts = ", ".join(f"{each:.2f}" for each in times)
            print(f"{size:,} sentences: Start {starts} s; reload at the last sentence {returning:.2f} s")
    print(f"Slowest, large over small: {slowest['large'] / slowest['small']:.1f}")
    return int(slowest["large"] > MOST_SECONDS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["keys", "opening"])
    parser.add_argument("corpus", nargs="?", type=Path)
    parser.add_argument("--learn-from", type=Path)
    parser.add_argument("--sentences", type=int, default=50_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        if options.what == "opening":
            return opening(Path(home), options.sentences)
        return keys(Path(home), options.corpus or parser.error("Name a corpus."), options.learn_from)


if __name__ == "__main__":
    sys.exit(main())
