"""Simulated reading experiments with a known truth, in the shape of Florp's export."""

import numpy as np
import pandas as pd

NOUNS = ["baker", "nurse", "spy", "mechanic", "librarian", "judge", "cook", "accountant"]
VERBS = ["met", "admired", "phoned", "interrupted", "saw", "thanked", "hid", "recognised"]


def words_of(item):
    noun, verb, other = NOUNS[item % 8], VERBS[(3 * item) % 8], NOUNS[(item + 3) % 8]
    return ["The", noun, verb, ["a", "the", "another"][item % 3], other, "today."]


def export(people=16, items=8, effects=None, levels=("hard", "plain"), seed=1, noise=0.2, fillers=2):
    """Each trial has six words, with the region verb at the third, and a question, answered rightly.

    `effects` adds to the log time at the verb, by condition.
    """
    random, rows = np.random.default_rng(seed), []
    by_item = random.normal(0, 0.05, items + fillers)
    for person in range(people):
        speed = random.normal(6, 0.2)
        for position, item in enumerate(random.permutation(items + fillers), 1):
            is_target = item < items
            condition = levels[(person + item) % len(levels)] if is_target else None
            trial = {"participant": f"p{person}", "participation": person, "source": "human", "model": None}
            trial |= {"status": "completed", "block": "main", "position": position, "item": str(item)}
            trial |= {"kind": "target" if is_target else "filler", "condition": condition}
            trial |= {"stimulus": f"main:{item}:{condition}", "excluded": 0, "times_shown": 1, "away_ms": 0}
            for element, word in enumerate(words_of(item), 1):
                effect = (effects or {}).get(condition, 0) * (element == 3)
                time = np.exp(speed + by_item[item] + effect + random.normal(0, noise))
                chunk = {"element": element, "element_text": word, "region": "verb" if element == 3 else None}
                rows.append(trial | chunk | {"question": "read", "rt_ms": time, "timed_out": 0})
            rows.append(trial | {"question": "check", "response": "Yes", "correct": 1, "rt_ms": 9000})
    return pd.DataFrame(rows)


def plain(table):
    """The targets' words as another program would give them."""
    words = table[table["element"].notna() & (table["kind"] == "target")]
    columns = ["participant", "item", "condition", "element", "element_text", "region", "rt_ms"]
    return words[columns].reset_index(drop=True)
