"""What a model thinks of a turn. Never a label until a person accepts it."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import BUILT_IN_NAMES, Kind, Label, Role, Story, Turn, story_of, story_runs
from newsdesk.core.span import Span

_KINDS = tuple(Kind)


class Reason(Struct, frozen=True, array_like=True):
    # The variable's name.
    kind: str
    # In plain words, such as "opens a story".
    text: str
    # What it adds to the logit of a place in the summary, of the role, or of a story's start. None if not measured.
    weight: float | None = None

    def __str__(self) -> str:
        return self.text if self.weight is None else f"{self.text} ({self.weight:+.2f})"


class SentenceScores(Span, frozen=True, array_like=True, omit_defaults=True):
    """What a sentence is worth to a listener. Summaries are made of runs: a sentence and those that it leads into."""

    # The chances that a run begins here which tells its story's news on its own, and one which adds to that news.
    tells: float = 0.0
    adds: float = 0.0
    # The chance that a run which holds the sentence before is not whole without this one.
    continues: float = 0.0
    # The chances that it carries no news, as greetings, hand-offs and teasers do, and that it is part of an advert.
    patter: float = 0.0
    advert: float = 0.0
    # The `Suggestion.story_id` of the story that it is part of or, as a headline, announces. Empty for none.
    story_id: str = ""
    # How much that story matters, from 1 for a light item to 3 for a lead. 0 from a model that ranks turns alone.
    weight: float = 0.0
    # What it is about, for telling one event in several broadcasts. `models.matching` adds it to the model's scores.
    meaning: bytes = b""


class Guess(Struct, frozen=True, array_like=True):
    value: Label
    # The chance that it is right.
    confidence: float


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
    # One for each of the turn's `timed_sentences`; none if it has no words.
    sentences: tuple[SentenceScores, ...] = ()
    # For a study's own variables, by name. Every turn of a speaker, story or broadcast has its copy.
    codes: dict[str, Guess] = {}

    @property
    def story(self) -> Story | None:
        return story_of(self.story_id, self.topic)

    def label(self, name: str) -> Label | None:
        if name in self.codes:
            return self.codes[name].value
        return getattr(self, name) if name in BUILT_IN_NAMES else None

    def confidence(self, name: str) -> float:
        """The chance that its label is right. For a topic, that a story does or does not start here."""
        if self.label(name) is None:
            return 0.0
        if name in self.codes:
            return self.codes[name].confidence
        if name == Kind.SUMMARY:
            return self.score if self.summary else 1 - self.score
        return self.role_confidence if name == Kind.ROLE else max(self.story_start, 1 - self.story_start)


def filled(turns: Sequence[Turn], suggestions: Sequence[Suggestion]) -> tuple[Turn, ...]:
    """The turns with every missing label suggested, and listed in `predicted`. With no suggestions, as they are."""
    if not suggestions:
        return tuple(turns)
    return tuple(map(filled_turn, turns, suggestions, filled_stories(turns, suggestions)))


def filled_turn(turn: Turn, suggestion: Suggestion, story: Story | None) -> Turn:
    labels = {name: suggestion.label(name) for name in (*_KINDS, *suggestion.codes) if turn.label(name) is None}
    if Kind.TOPIC in labels:
        story_id, labels[Kind.TOPIC] = story or ("", None)
        turn = replace(turn, story_id=story_id)
    return turn.with_labels(labels, predicted=True) if labels else turn


def filled_stories(turns: Sequence[Turn], suggestions: Sequence[Suggestion]) -> list[Story | None]:
    """Labelled stories, else suggested ones, each of which takes the id of its first turn.

    A person's story runs on to the end of the suggested one that it lies in.
    """
    given = [None if turn.predicted and Kind.TOPIC in turn.predicted else turn.story for turn in turns]
    titles = dict(filter(None, given))
    row_by_id = {turn.id: row for row, turn in enumerate(turns)}
    ids: dict[Story, str] = {}
    stories: list[Story | None] = []
    for story, rows in story_runs(suggestion.story for suggestion in suggestions):
        if story and story.title:
            story_id = ids.setdefault(story, turns[rows[0]].id)
            story = Story(story_id, titles.get(story_id, story.title))
            # Accepted in mid-story, it names the start too, though the model may since have found another title.
            first = next((row for row in rows if given[row]), rows[0])
            if first > rows[0] and (label := given[first]) and label not in stories:
                began = row_by_id.get(label.id)
                story = label if (label.title == story.title if began is None else began < first) else story
        for row in rows:
            stories.append(given[row] or story)
            story = story and stories[-1]
    return stories
