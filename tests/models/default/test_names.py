from itertools import compress
from random import Random

import numpy as np
import pytest

from newsdesk.core.broadcast import Role
from newsdesk.models.default.decode.names import OUTSIDE, Mention, find_names, pooled
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays
from newsdesk.models.default.features.names import NEIGHBOURS
from newsdesk.models.default.tasks import ANCHOR, REPORTER, SOUNDBITE
from newsdesk.models.training.corpus import LabelledStory, Programme
from newsdesk.models.training.names_examples import examples
from newsdesk.text.tokens import words_of
from tests.models.synthetic import spoken

ROLES = {"A": ANCHOR, "R": REPORTER, "S": SOUNDBITE}
FERRIES = [
    ("A", "Good evening, I'm Helen Marsh. Ferries will stay in port tomorrow. Our correspondent Tom Ashby reports."),
    (
        "R",
        "The crews walked out at noon. The harbour is silent. The union's leader, Nora Keane, says they had no choice.",
    ),
    ("S", "We have waited two years for a fair offer, and we will not wait any longer."),
    ("R", "Talks resume on Monday, but few here expect them to succeed."),
    ("A", "Tom Ashby there. In other news, the price of bread has risen again."),
]
FERRY_NAMES = {"A": "Helen Marsh", "R": "Tom Ashby", "S": "Nora Keane"}


def names(turns, worded=True):
    arrays = BroadcastArrays(spoken(*turns), worded)
    roles = np.zeros((len(arrays.runs), len(ROLES)))
    roles[arrays.run_of_turn, [ROLES[speaker[0]] for speaker, _ in turns]] = 1
    found = find_names(arrays, roles)
    return {speaker: found[n] for (speaker, _), n in zip(turns, arrays.speaker_of_turn, strict=True) if n in found}


def mention(name, place=0, **claims):
    return Mention(name, tuple(words_of(name)), place, {int(key[1:]): chance for key, chance in claims.items()})


@pytest.mark.parametrize("written", [str, str.lower, str.upper, lambda text: " ".join(words_of(text))])
def test_names_are_found_and_given_capitals_however_the_text_is_written(written):
    assert names([(speaker, written(text)) for speaker, text in FERRIES]) == FERRY_NAMES


@pytest.mark.parametrize(
    ("introduction", "report", "name"),
    [
        (
            "渡轮明天全部停航。请听记者孟海涛发回的报道。",
            "船员中午开始罢工，港口一片安静。谈判将在周一恢复。",
            "孟海涛",
        ),
        (
            "Les ferries restent à quai. Le reportage d'Inès Morel.",
            "Les marins ont cessé le travail à midi.",
            "Inès Morel",
        ),
        # No Czech or Romanian is trained on.
        (
            "Trajekty zítra nevyplují. Podrobnosti má reportér Jan Dvořák.",
            "Posádky v poledne zahájily stávku.",
            "Jan Dvořák",
        ),
        (
            "Feriboturile rămân în port. Relatează Ioana Popescu.",
            "Echipajele au intrat în grevă la prânz.",
            "Ioana Popescu",
        ),
    ],
)
def test_a_reporter_is_named_in_other_languages(introduction, report, name):
    assert names([("A", introduction), ("R", report)]) == {"R": name}


def test_a_report_that_opens_with_a_clip_is_still_the_reporters():
    found = names([FERRIES[0], FERRIES[2], FERRIES[3], FERRIES[4]])
    assert found == {"A": "Helen Marsh", "R": "Tom Ashby"}


@pytest.mark.parametrize(("text", "worded"), [("", True), ("...", True), ("Yes", True), ("I'm Helen Marsh.", False)])
def test_without_words_to_read_nobody_is_named(text, worded):
    assert names([("A", text)], worded) == {}


def test_a_surname_counts_for_the_nearest_whole_name():
    found = [mention("Ann Keane", 0), mention("Nora Keane", 90), mention("Keane", 100, s1=0.9)]
    assert pooled(found) == {1: "Nora Keane"}
    assert pooled(found[2:]) == {}


def test_spellings_of_one_name_add_up_and_rival_names_cancel():
    assert pooled([mention("Tom Ashby", s1=0.45)]) == {}
    assert pooled([mention("Tom Ashby", s1=0.45), mention("Tom Ashbey", s1=0.4)]) == {1: "Tom Ashby"}
    assert pooled([mention("Tom Ashby", s1=0.8), mention("Nora Keane", s1=0.78)]) == {}


def test_a_name_is_shared_only_by_voices_with_equal_claims():
    assert pooled([mention("Tom Ashby", s1=0.95, s2=0.7)]) == {1: "Tom Ashby"}
    assert pooled([mention("Tom Ashby", s1=0.95), mention("Tom Ashby", s2=0.94)]) == {1: "Tom Ashby", 2: "Tom Ashby"}


def test_training_labels_come_from_finding_the_speakers_names():
    said = [
        ("A", "Tom Baker was not there. Tom Ashby reports."),
        ("R", "Ms Keane agrees."),
        ("S", "I do."),
        ("A", "Tom Ashbey's report."),
    ]
    speakers = {"A": (None, Role.ANCHOR), "R": ("Tom Ashby", Role.REPORTER), "S": ("Nora Keane", Role.SOUNDBITE)}
    sentences = [(4.0 * row, 4.0 * row + 4, *sentence) for row, sentence in enumerate(said)]
    story = LabelledStory("Ferries", 2, [(0, 3)], [], [])
    taught = examples([Programme("p", "s", "und", sentences, speakers=speakers, stories=[story], patter=[])], Random(0))
    words = " ".join(text for _, text in said).split()
    labels = zip(words, taught.tags, taught.owners, strict=False)
    assert [(word, list(compress(NEIGHBOURS, owners))) for word, tag, owners in labels if tag != OUTSIDE] == [
        *[("Tom", []), ("Baker", [])],
        *[("Tom", [1]), ("Ashby", [1])],
        ("Keane", [1]),
        *[("Tom", [-2]), ("Ashbey's", [-2])],
    ]
