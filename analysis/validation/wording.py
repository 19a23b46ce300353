"""Shares in sentences."""


def percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{round(100 * share, 1):g}%"
