"""People who keep answering whatever happens, with a ledger of what the server has acknowledged."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx

from tests.deployment import wait_for
from tests.studies import MAIN, Person, write_study

SENTENCES = "sentence\n" + "".join(f"Sentence {number}.\n" for number in range(3000))


def long_study(folder):
    block = MAIN | {"items": "many.csv", "fillers": None, "lists": {}}
    return write_study(folder / "small", {"many.csv": SENTENCES}, blocks=[block], participants_per_list=20)


class Crowd:
    """They are the study's first participants. Like the page, each sends an answer until it is saved."""

    def __init__(self, server, size=4):
        self.server, self.ledger, self.failures, self.stopping = server, {}, [], threading.Event()
        self.people = [Person(server.client()) for _ in range(size)]

    def __enter__(self):
        self.pool = ThreadPoolExecutor(len(self.people))
        self.answering = self.pool.map(self.answer, range(len(self.people)))
        return self

    def answer(self, number):
        for step in self.people[number].trials:
            position, rating = step["position"], (step["position"] + number) % 7 + 1
            while not self.is_saved(self.people[number], position, rating):
                if self.stopping.wait(0.1):
                    return
            self.ledger[str(number + 1), str(position)] = str(rating)
            if self.stopping.wait(0.05):
                return

    def is_saved(self, person, position, rating):
        with suppress(httpx.TransportError):
            reply = person.answer((position, rating))
            assert reply.status_code in (200, 503), reply.text
            if reply.status_code == 200:
                assert reply.json()["saved"] == [position]
                return True
        self.failures.append(position)
        return False

    def goes_on(self):
        before = len(self.ledger)
        wait_for(lambda: len(self.ledger) >= before + 12, what="more answers")

    def is_held_up(self):
        before = len(self.failures)
        wait_for(lambda: len(self.failures) >= before + 8, what="answers to fail")

    def __exit__(self, *failure):
        self.stopping.set()
        self.pool.shutdown()
        for person in self.people:
            person.client.close()
        list(self.answering)

    def check_against(self, rows):
        stored = {(row["participation"], row["position"]): row["response"] for row in rows}
        assert len(stored) == len(rows), "An answer is stored twice."
        assert self.ledger.items() <= stored.items(), "An acknowledged answer is lost or changed."
