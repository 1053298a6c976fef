"""The window's tabs, in their order."""

from enum import StrEnum, auto


class Tab(StrEnum):
    ANNOTATE = auto()
    LISTEN = auto()
    REVIEW = auto()
    SEARCH = auto()
    TEAM = auto()
    STATISTICS = auto()
    PEOPLE = auto()


# These show what the model or other annotators think.
HIDDEN_WHEN_BLIND = (Tab.REVIEW, Tab.TEAM, Tab.PEOPLE, Tab.STATISTICS)
