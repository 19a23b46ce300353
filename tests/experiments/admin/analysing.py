"""What the tests of results and reports share."""

from html.parser import HTMLParser

from experiments.models.job import Job
from experiments.operations.jobs.kinds import QUEUES
from experiments.operations.jobs.running import work_through

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(1)>"
SVG = b"<svg xmlns='http://www.w3.org/2000/svg'/>"


def run_jobs():
    for queue in QUEUES:
        Job.objects.update(not_before="2000-01-01T00:00Z")
        work_through(queue)


def by_length(offset=0):
    """Ratings that vary with the sentence and with the person, and pass the check."""
    return lambda step: 7 if "Choose" in step["text"] else 1 + sum(step["text"].encode(), offset) % 7


class Page(HTMLParser):
    """A page's words, elements and tables, as a browser would read them."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.tables, self._words, self._within = [], {}, [], None
        self.feed(html if isinstance(html, str) else html.content.decode())
        self.text = " ".join(" ".join(self._words).split())

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        self._within = tag
        if tag == "tr":
            self._rows.append([])
        if tag == "table":
            self._rows = []
        if tag in ("td", "th"):
            self._rows[-1].append("")

    def handle_endtag(self, tag):
        self._within = None

    def handle_data(self, data):
        if self._within == "caption":
            self.tables[data] = self._rows
        if self._within in ("td", "th"):
            self._rows[-1][-1] += data
        if self._within not in ("script", "style"):
            self._words.append(data)

    def table(self, caption):
        headings, *rows = self.tables[caption]
        return [dict(zip(headings, row, strict=True)) for row in rows]

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.elements if attribute in attributes]

    @property
    def runs_a_users_script(self):
        return bool(self.values("onerror"))
