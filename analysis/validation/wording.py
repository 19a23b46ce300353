"""Numbers in sentences."""


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def percent(share: float) -> str:
    return f"{round(100 * share, 1):g}%"


def listing(phrases: list[str], separator: str = ",") -> str:
    *firsts, last = phrases
    if len(firsts) < 2 and separator == ",":
        return " and ".join(phrases)
    return f"{separator} ".join([*firsts, f"and {last}"]) if firsts else last
