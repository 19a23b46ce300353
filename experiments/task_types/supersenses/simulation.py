"""Labels from a simulated annotator: mostly the corpus's own, and otherwise a near miss."""

import random

from analysis.snacs.inventory import Inventory
from analysis.snacs.sentences import Sentence, Target
from experiments.task_types.base import Inclination
from experiments.task_types.supersenses.proposals import is_allowed

SLIPS_ABOVE = 1.0


def simulated_target(
    span: tuple[int, ...], sentence: Sentence, inventory: Inventory, inclination: Inclination
) -> Target:
    functions = [label.name for label in inventory.labels if label.can_be_function]
    usual = random.Random(sentence.lemma(span)).choice(functions)
    gold = (each for each in sentence.targets if each.tokens == span)
    target = next((each for each in gold if is_allowed(each.role, each.function, inventory)), None)
    target, doubt = target or Target(span, usual, usual), inclination(f"slip {span}")
    if doubt < SLIPS_ABOVE or not target.has_supersense:
        return target
    near = [name for name in functions if 0 < inventory.distance(name, target.role) <= 2]
    role = random.Random(doubt).choice(near or functions)
    return Target(span, role, role if target.function == target.role else target.function)
