"""A broadcast with everything that is awkward to write."""

from newsdesk.core.broadcast import Broadcast, Kind, Role, Turn, Word

AWKWARD = Broadcast(
    "evening",
    (
        Turn(0.5, 4.0, "Ann Lee", 'She said "go" & <left>.', Role.ANCHOR, "", False),
        Turn(
            4.0,
            9.25,
            "Ann Lee",
            "The river rose.",
            Role.ANCHOR,
            "Flood",
            True,
            words=(Word(4.0, 5.0, "The"), Word(5.0, 9.0, "river rose.")),
        ),
        Turn(8.0, 12.0, "Zoë", "=1+1, 今天的新闻", Role.SOUNDBITE, "Flood", False, predicted=(Kind.ROLE,)),
        Turn(13.0, 14.0, "words", ""),
        Turn(15.0, 16.0, "", "Nobody's words.", estimated=True),
    ),
    "en",
    "2026-03-02",
)
