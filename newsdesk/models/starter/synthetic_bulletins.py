"""Synthetic radio bulletins, cut from longer programmes. The starter models' data has no real ones."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Role, Turn, story_runs
from newsdesk.models.starter.augmenting import end_to_end
from newsdesk.text.scripts import join_text
from newsdesk.text.sentences import split_sentences

_WORDS_PER_SECOND = 2.7
_SHORTEST_REPORT_SECONDS = 15
_NAMES = "Alex Morgan|Sam Taylor|Dana Okafor|Lee Novak|Chris Duarte|Robin Hale|Pat Lindqvist|Jo Mehta|Kim Abara"
_STATIONS = "BBC News|ABC News|CBC News|City Radio|Coast FM|World Radio|National Radio|Channel Nine"
# What newsreaders say around the news. Each has alternatives, between bars.
_SCRIPT = {
    "greeting": "Good evening.|Hello, and welcome to the programme.|Here is the news.|The time is seven o'clock."
    "|This is {station}, and I'm {name}.|{station}, with {name}.|Live from {station}, I'm {name}.|Good morning.",
    "preview": "|First, the headlines.|Our top stories.|In this bulletin.|Coming up.|Tonight.",
    "teaser": "Coming up, {headline}|Still to come, {headline}|In a moment, {headline}|After the break, {headline}"
    "|Later in the programme, {headline}|This is {station}.|You're listening to {station}.|It's ten past eight.",
    "recap": "The top story once more.|A reminder of the headlines.|Back to our main story.|The main news again.",
    "farewell": "That's all for now.|More news on the hour.|I'm {name}.|Thanks for listening.|{name}, {station}."
    "|And that's the news.|That's the latest from {station}.",
    "shift": "In other news,|Elsewhere,|Abroad,|And finally,|Finally,|To business now, and|Sport now, and|Meanwhile,"
    "|Now,|Turning to politics,|Closer to home,|The weather.",
    "handoff": "{name} reports.|Here's {name}.|Our correspondent {name} has more.|More from {name}."
    "|{name} has the story.|Here's correspondent {name}.|{name} sent this report.|",
    "signoff": "{name}, {station}.|{name}, {station}, in the capital.|I'm {name}.|||",
}


def as_bulletin(broadcast: Broadcast, random: Random) -> Broadcast:
    """A few minutes read by one anchor: some of the stories, each cut down to its lead and perhaps a clip or report.

    Each story's lead is its summary turn. Greetings, headlines and teasers belong to no story.
    """
    station, host = random.choice(_STATIONS.split("|")), random.choice(_NAMES.split("|"))

    def line(kind: str, chance: float = 1, name: str = host, headline: str = "") -> str:
        text = random.choice(_SCRIPT[kind].split("|")).format(station=station, name=name, headline=headline)
        return text if random.random() < chance else ""

    runs = story_runs(turn.story for turn in broadcast.turns)
    told = [broadcast.turns[run.start : run.stop] for story, run in reversed(runs) if story and story.title]
    shortened = [_shortened(turns, random) for turns in told]
    stories = list({story[0].story: story for story in shortened if story}.values())
    stories = random.sample(stories, min(len(stories), random.randint(5, 10)))
    headlines = [_headline(story[0], random) for story in stories]

    preview = [line("preview"), *headlines[: random.randint(2, 4)]] if random.random() < 0.5 else []
    turns = _link(line("greeting", 0.8), *preview)
    for number, (lead, *rest) in enumerate(stories):
        if number:
            turns += _link(line("teaser", 0.15, headline=random.choice(headlines[number:])))
        sentences = split_sentences(lead.text)
        if not rest and len(sentences) > 2 and random.random() < 0.5:
            # The rest of a long read becomes a reporter's.
            name, kept = random.choice(_NAMES.replace(host, "Max Oduya").split("|")), random.randint(1, 2)
            report = _saying(lead, *sentences[kept:], line("signoff", name=name))
            rest = [replace(report, speaker=f"reporter {number}", role=Role.REPORTER, summary=False)]
            sentences = [*sentences[:kept], line("handoff", name=name)]
        turns += [_saying(lead, line("shift", 0.2 if number else 0), *sentences), *rest]
    recap = [line("recap"), *headlines[:1]] if random.random() < 0.3 else []
    turns += _link(*recap, line("farewell", 0.7))
    voiced = (replace(turn, speaker="anchor") if turn.role is Role.ANCHOR else turn for turn in turns)
    return broadcast.with_turns(end_to_end(_without_brief_reporters(list(voiced))))


def _without_brief_reporters(turns: Sequence[Turn]) -> list[Turn]:
    """Cutting leaves some reporters a few seconds. In a real bulletin that is a clip, so they get no role."""
    seconds: defaultdict[str, float] = defaultdict(float)
    for turn in turns:
        seconds[turn.speaker] += turn.duration
    brief = {speaker for speaker, total in seconds.items() if total < _SHORTEST_REPORT_SECONDS}
    return [
        replace(turn, role=None) if turn.role is Role.REPORTER and turn.speaker in brief else turn for turn in turns
    ]


def _shortened(story: Sequence[Turn], random: Random) -> list[Turn]:
    leads = [index for index, turn in enumerate(story[:3]) if turn.role is Role.ANCHOR and turn.duration >= 7]
    if not leads:
        return []
    lead, *rest = story[leads[0] : leads[0] + random.choice((1, 1, 2, 3, 3, 4))]
    # A bulletin has no interviews.
    questions = [index for index, turn in enumerate(rest) if turn.role is Role.ANCHOR and "?" in turn.text]
    rest = [turn for turn in rest[: min(questions, default=None)] if turn.duration > 3]
    shorter = [replace(_opening(turn, random.uniform(12, 40)), summary=False) for turn in rest]
    return [replace(_opening(lead, random.uniform(8 if rest else 15, 40)), summary=True), *shorter]


def _opening(turn: Turn, seconds: float) -> Turn:
    """The turn's first sentences, without those that greet or thank somebody."""
    kept: list[str] = []
    for sentence in split_sentences(turn.text):
        if kept and len(join_text([*kept, sentence]).split()) > seconds * _WORDS_PER_SECOND:
            break
        if len(sentence.split()) > 4 and "thank" not in sentence.lower():
            kept.append(sentence)
    return _saying(turn, *kept) if kept else turn


def _headline(lead: Turn, random: Random) -> str:
    """The start of the lead, with some words left out, as a headline rewords it."""
    words = max(split_sentences(lead.text)[:2], key=len, default="").split()[: random.randint(9, 16)]
    return " ".join(word for word in words if random.random() < 0.75).rstrip(".,") + "."


def _saying(turn: Turn, *pieces: str) -> Turn:
    text = join_text(pieces)
    return replace(turn, end=turn.start + len(text.split()) / _WORDS_PER_SECOND, text=text)


def _link(*pieces: str) -> list[Turn]:
    return [_saying(Turn(0, 0, role=Role.ANCHOR, topic="", summary=False), *pieces)] if any(pieces) else []
