"""Studies with typed answers, set up in the server's shell, since Django cannot query beside Playwright."""

import json
from itertools import product

from django.contrib.auth.models import User

from annotation_site.sign_in_links import sign_in_path
from experiments.operations.data.importing import ImportOptions, import_file
from experiments.operations.studies.publishing import load
from experiments.spec.build.design import read_design
from tests.experiments.operations.coding.typed_study import ITEMS, KEYS
from tests.studies import write_study

COUNTS = {
    "think": 9,
    "saw": 8,
    "thnik": 7,
    "flop": 6,
    "table": 5,
    "wnt": 4,
    "<img src=x onerror=alert(1)>": 3,
}
COUNTS |= {"told": 2, "__proto__": 2, "want": 2}
NOISE = ["zq" + "".join(letters) for letters in product("jkqxzw", repeat=3)]
TYPED = {
    "coded": [word for word, count in COUNTS.items() for _ in range(count)] + NOISE,
    "by-hand": ["dachte", "dachte", "dachte", "Dachte", "sehen", "sehen", "dahcte"],
    "untyped": [],
}


def set_up(folder):
    """Prints the sign-in paths of two coders."""
    coders = [User.objects.create_user(name) for name in ("ana", "ben")]
    for slug, typed in TYPED.items():
        keys = KEYS | {
            "slug": slug,
            "title": "Guess the word",
            "language": "de" if slug == "by-hand" else "en",
        }
        study = load(read_design(write_study(folder / slug, {"items.csv": ITEMS}, **keys))).study
        for coder in coders:
            study.memberships.create(user=coder, role="analyst")
        if typed:
            rows = (f"{place // 3},{place % 3 + 1},{word}\n" for place, word in enumerate(typed))
            (file := folder / f"{slug}.csv").write_text("participant,item,response\n" + "".join(rows))
            import_file(study, file, ImportOptions())
    print(json.dumps(list(map(sign_in_path, coders))))
