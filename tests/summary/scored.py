"""Made-up broadcasts whose sentences have the scores that a model might give."""

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Role, Turn, Word, with_ids
from newsdesk.core.suggestion import SentenceScores, Suggestion
from newsdesk.summary.summary import Analysis
from newsdesk.transcripts.words import timed_sentences

WEIGHTS = {"Flood": 3, "Strike": 2, "Budget": 2, "Wreck": 1}
TELLS, ADDS, PATTER, ADVERT = {"tells": 0.9}, {"adds": 0.8}, {"patter": 0.95}, {"advert": 0.9, "tells": 0.9}
# Speaker, role, story, and then each sentence with its seconds and scores.
PROGRAMME = (
    ("Shop", "anchor", "", ("Prices have collapsed at Carpet Barn.", 3, ADVERT | {"story_id": "Flood"})),
    ("Ada", "anchor", "",
     ("Good evening.", 1, PATTER),
     ("Ferry crews will strike at midnight.", 3, TELLS | {"story_id": "Strike"}),
     ("Divers find a treasure ship.", 3, TELLS | {"story_id": "Wreck"})),
    ("Ada", "anchor", "Flood",
     ("It was a night that Aldermere will not forget.", 4, {}),
     ("The river broke its banks at dawn, flooding the heart of the old town and its market.", 8, TELLS),
     ("He had never seen anything like it.", 3, {}),
     ("Two thousand people have left their homes.", 4, ADDS),
     ("Nun berichtet Bo Kerr.", 2, PATTER)),
    ("Bo", "reporter", "Flood",
     ("Danke, Ada.", 1, PATTER),
     ("Boats are moving from door to door.", 4, {}),
     ("Cy Dunn runs the bakery.", 3, {"adds": 0.6})),
    ("Cy", "soundbite", "Flood", ("We lost both ovens in ten minutes.", 4, {"continues": 0.9})),
    ("Ada", "anchor", "Strike",
     ("After months of talks that led nowhere, ferry crews have voted to strike from midnight.", 10, TELLS),
     ("The islands have food for a week.", 4, ADDS)),
    ("Ada", "anchor", "Budget",
     ("Parliament has decided.", 2, TELLS),
     ("The budget passed by one vote.", 4, {"continues": 0.95})),
    ("Ada", "anchor", "Wreck",
     ("It lay on the seabed for three centuries.", 4, {}),
     ("Its hold is packed with porcelain.", 4, {"adds": 0.3})),
    ("Ada", "anchor", "", ("That is all from us tonight.", 3, PATTER)),
)  # fmt: skip


def scored(turn, role, story, scores):
    """A suggestion for the turn, given the scores of each of its sentences."""
    given = ({"story_id": story} | each for each in scores)
    sentences = tuple(
        SentenceScores(sentence.start, sentence.end, weight=WEIGHTS.get(each["story_id"], 0), **each)
        for sentence, each in zip(timed_sentences(turn), given, strict=True)
    )
    score = max((each.tells for each in sentences), default=0) if story else 0.01
    return Suggestion(
        score, role=Role(role), topic=story, story_id=story, filler=0 if story else 1, sentences=sentences
    )


def programme(script=PROGRAMME, name="evening", labels=None):
    """`labels` gives a person's labels, by the turn's row."""
    time, turns, suggestions = 0, [], []
    for row, (speaker, role, story, *sentences) in enumerate(script):
        cues = []
        for text, seconds, _ in sentences:
            cues.append(Word(time, time + seconds, text))
            time += seconds
        turn = Turn(cues[0].start, time, speaker, " ".join(cue.text for cue in cues), words=tuple(cues))
        turns.append(replace(turn, **(labels or {}).get(row, {})))
        suggestions.append(scored(turn, role, story, [scores for *_, scores in sentences]))
    return Analysis(Broadcast(name, with_ids(turns), "en"), suggestions)
