"""A small study with typed answers, and people who type them."""

from tests.studies import Person

ITEMS = """item,sentence,placeholder,true_word,memory_options,nonword
1,I ___ that the daxes left.,florp,think,,dax
2,She ___ him a story.,florped,told,story|river,
3,Do you ___ some tea?,florp,want,,
"""
BLOCK = {
    "name": "main",
    "task": "hsp",
    "options": {
        "text": "{sentence}",
        "placeholder": "{placeholder}",
        "answer": "true_word",
        "memory": "memory_options",
    },
    "items": "items.csv",
}
KEYS = {"blocks": [BLOCK], "participants_per_list": 20}
TYPED = [
    ("think", "told", "want"),
    (" Think ", "told", "ＷＡＮＴ"),
    ("think", "florped", "the"),
    ("thnik", "saw", "=1+1"),
]


def take(client, words, slug="small"):
    """`words` answer the items in the order of their table."""
    by_opening = dict(zip(["I ", "Sh", "Do"], words, strict=True))

    def respond(step):
        word = by_opening[step["text"][:2]]
        return {"word": word, "memory": "story"} if "memory" in step else word

    person = Person(client, slug)
    person.complete(respond)
    return person
