"""Published figures beside Florp's. `python -m replications` prints them."""
