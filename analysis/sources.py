"""Where a judgment can come from."""

SOURCES = ("human", "simulated", "imported", "model")
PEOPLE = ("human", "imported")
