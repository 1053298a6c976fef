"""What a model thinks of a turn. Never a label until a person accepts it."""

from msgspec import Struct

from newsdesk.core.broadcast import Kind, Label, Role, Story, story_of


class Reason(Struct, frozen=True, array_like=True):
    kind: Kind
    # In plain words, such as "opens a story".
    text: str


class Suggestion(Struct, frozen=True, omit_defaults=True):
    # How summary-worthy the turn is, from 0 to 1. Turns are ranked by it.
    score: float = 0.0
    # Whether the turn is in the summary of the usual size, a tenth of the turns.
    summary: bool | None = None
    role: Role | None = None
    role_confidence: float = 0.0
    # Empty for no story; None from a model that does not find stories.
    topic: str | None = None
    # The chance that the topic changes where this turn starts.
    story_start: float = 0.0
    # Times inside the turn at which another story seems to start.
    story_cuts: tuple[float, ...] = ()
    # The chance that the turn is a teaser, a link, an advert or banter.
    filler: float = 0.0
    # The speaker's name, where the broadcast gives it away.
    name: str | None = None
    reasons: tuple[Reason, ...] = ()
    # Says which story `topic` is the title of, among this broadcast's suggestions.
    story_id: str = ""

    @property
    def story(self) -> Story | None:
        return story_of(self.story_id, self.topic)

    def label(self, kind: Kind) -> Label | None:
        value: Label | None = getattr(self, kind)
        return value
