import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from newsdesk.core.broadcast import NO_STORY, Broadcast, Kind, Role, Turn
from newsdesk.core.span import Span
from newsdesk.models.default.model import DefaultModel
from newsdesk.text.sentences import split_sentences
from newsdesk.text.tokens import words_of
from newsdesk.transcripts.words import timed_sentences
from tests.models.synthetic import BANK, BANK_CLIP, FLOOD, FLOOD_REPORT, TRIAL, bulletin, spoken

ROLES = [Role.ANCHOR, Role.ANCHOR, Role.REPORTER, Role.ANCHOR, Role.SOUNDBITE, Role.ANCHOR]


def suggest(broadcast):
    return DefaultModel().suggest(broadcast)


def test_finds_the_roles_of_a_bulletin():
    assert [each.role for each in suggest(bulletin())] == ROLES


def test_finds_them_without_case_or_punctuation_too():
    full = bulletin()
    bare = full.with_turns(replace(turn, text=" ".join(words_of(turn.text))) for turn in full.turns)
    assert [each.role for each in suggest(bare)] == ROLES
    assert min(each.role_confidence for each in suggest(bare)) > 0.8


def test_without_words_a_reporter_is_told_from_the_clips_in_the_report():
    turns, time = [], 0.0
    for story in "123":
        for speaker, seconds in (("A", 20), ("R", 15), ("S", 10), ("R", 15), ("T", 10), ("R", 15)):
            turns.append(Turn(time, time + seconds, speaker if speaker == "A" else speaker + story))
            time += seconds
    found = suggest(Broadcast("b", (*turns, Turn(time, time + 10, "A"))))
    report = [Role.REPORTER, Role.SOUNDBITE] * 2 + [Role.REPORTER]
    assert [each.role for each in found] == [Role.ANCHOR, *report] * 3 + [Role.ANCHOR]
    assert "brings in other voices" in [reason.text for reason in found[1].reasons]


def test_reads_neither_labels_nor_speakers_names():
    plain = bulletin()
    names = {"A": "Unidentified Male", "B": "Anchor", "C": "Reporter"}
    misleading = plain.with_turns(
        replace(turn, speaker=names[turn.speaker], role=Role.REPORTER, topic="x", summary=True) for turn in plain.turns
    )
    assert suggest(misleading) == suggest(plain)


def test_leads_outrank_greetings_and_clips_and_say_why():
    greeting, flood, _, bank, clip, _ = suggest(bulletin())
    assert min(flood.score, bank.score) > max(greeting.score, clip.score)
    assert {reason.kind for reason in bank.reasons} == set(Kind)
    assert "too short to stand alone" in [reason.text for reason in greeting.reasons]


def test_stories_get_titles_from_their_own_words():
    greeting, flood, report, bank, clip, _ = suggest(bulletin())
    assert greeting.story == NO_STORY
    assert flood.story == report.story != bank.story == clip.story
    assert "" != flood.story_id != bank.story_id != ""
    assert "Lindale" in flood.topic
    assert "bank" in bank.topic or "interest rates" in bank.topic.lower()


def test_a_returning_story_keeps_its_topic():
    update = (
        "Back now to the floods in Lindale, where officials say the river has peaked and the flood water is falling."
    )
    found = suggest(
        spoken(("A", FLOOD), ("B", FLOOD_REPORT), ("A", BANK), ("C", BANK_CLIP), ("A", TRIAL), ("A", update))
    )
    assert found[-1].story == found[0].story != found[-2].story


@pytest.mark.parametrize(
    "text",
    [
        "Coming up, the town that is running out of water. Stay with us.",
        "Brought to you by Dozy mattresses. Order now for free shipping and sleep better tonight. Terms apply.",
    ],
)
def test_teasers_and_adverts_belong_to_no_story(text):
    found = suggest(spoken(("A", FLOOD), ("B", FLOOD_REPORT), ("A", BANK), ("A", text), ("A", TRIAL), ("C", BANK_CLIP)))
    assert found[3].topic == ""
    assert found[3].filler > 0.7 > found[2].filler


def scores_of(broadcast):
    texts = (sentence.text for turn in broadcast.turns for sentence in timed_sentences(turn))
    return dict(zip(texts, (scores for each in suggest(broadcast) for scores in each.sentences), strict=True))


def test_sentences_that_tell_the_news_are_told_from_those_that_lean_on_them_and_from_patter():
    found = scores_of(bulletin())
    leads, rest = zip(*map(split_sentences, (FLOOD, BANK, TRIAL)), strict=True)
    assert [text for text, scores in found.items() if scores.tells > 0.5] == list(leads)
    assert min(found[text].adds for text in rest) > max(found[text].adds for text in leads)
    assert [text for text, scores in found.items() if scores.patter > 0.5] == [
        "Good evening, I'm Maria Stone.",
        "Our correspondent Jane Doe reports.",
        "Jane Doe, BBC News, Lindale.",
    ]
    assert found[leads[0]].weight > found[leads[2]].weight


def test_a_headline_belongs_to_no_story_but_tells_the_one_that_it_announces():
    headline = "Interest rates have gone up for the third time this year."
    opening = f"The headlines at six. Two thousand people have fled floods in Lindale. {headline} Good evening."
    found = scores_of(spoken(("A", opening), *((turn.speaker, turn.text) for turn in bulletin().turns[1:])))
    assert found[headline].story_id == found[split_sentences(BANK)[0]].story_id != ""
    assert found["Good evening."].story_id == ""


def test_a_language_that_is_in_no_training_programme_works_too():
    finnish = spoken(
        ("A", "Hyvää iltaa, kello on kuusi."),
        ("A", "Tulvat ovat pakottaneet kaksituhatta ihmistä jättämään kotinsa Kemijärvellä, kun joki nousi yöllä yli "
              "äyräidensä. Viranomaisten mukaan vesi nousee yhä, ja tulvahuippua odotetaan vasta perjantaina."),
        ("B", "No, en minä oikein tiedä, meillä meni kyllä kaikki, ihan koko talo on veden alla."),
        ("A", "Keskuspankki on nostanut ohjauskorkoa puolella prosenttiyksiköllä jo kolmannen kerran tänä vuonna. "
              "Pankin pääjohtajan mukaan inflaatio on yhä liian korkea, ja korot voivat nousta vielä lisää."),
        language="fi",
    )  # fmt: skip
    found = suggest(finnish)
    assert [each.role for each in found] == [Role.ANCHOR, Role.ANCHOR, Role.SOUNDBITE, Role.ANCHOR]
    assert [each.story_id for each in found] == ["", "1", "1", "2"]
    assert [scores.tells > 0.5 for each in found for scores in each.sentences] == [
        False,
        True,
        False,
        False,
        True,
        False,
    ]


def test_a_reporter_with_no_introduction_is_no_anchor_and_no_soundbite():
    middle, sign_off = FLOOD_REPORT.removesuffix(" Jane Doe, BBC News, Lindale."), "Jane Doe, Radio Nine, Lindale."
    clip = "I mean, we've lost everything, you know, I just don't know where we're going to sleep."
    found = suggest(spoken(("B", f"{middle} Tom Hale runs a shop."), ("C", clip), ("B", f"{FLOOD} {sign_off}")))
    assert [each.role for each in found] == [Role.REPORTER, Role.SOUNDBITE, Role.REPORTER]


def test_a_sting_makes_a_new_story_likelier():
    plain = bulletin()
    start = plain.turns[3].start
    stung = replace(plain, music=(Span(start - 2, start),))
    assert suggest(stung)[3].story_start > suggest(plain)[3].story_start


def test_names_come_from_introductions_and_sign_offs():
    assert [each.name for each in suggest(bulletin())[1:5]] == ["Maria Stone", "Jane Doe", "Maria Stone", None]


def test_somebody_merely_mentioned_names_no_speaker():
    lead = f"{BANK} Families are furious with Peter Quill, who leads the bank, and with his deputy Ann Marsh."
    assert (
        suggest(spoken(("A", FLOOD), ("B", FLOOD_REPORT), ("A", lead), ("C", BANK_CLIP), ("A", TRIAL)))[3].name is None
    )


def test_says_when_it_has_not_learned_the_language():
    assert "have not learned this language (yo)" in DefaultModel().notices(replace(bulletin(), language="yo"))[0]
    assert not DefaultModel().notices(replace(bulletin(), language="fr"))
    assert not DefaultModel().notices(replace(bulletin(), language=""))
    assert DefaultModel(from_scratch=True).notices(bulletin())


TEXTS = (
    st.sampled_from(["", "…", "'", "I'm", FLOOD, "今天，国务院召开会议。", "word " * 150, "<b>É</b> 3.5%"]) | st.text()
)
TURNS = st.tuples(st.floats(0, 500), st.floats(0, 90), st.sampled_from(["", "A", "B", "C"]), TEXTS)


@given(st.lists(TURNS, max_size=8), st.booleans(), st.sampled_from(["en", "", "zh"]))
def test_any_turns_get_one_sound_suggestion_each(rows, from_scratch, language):
    turns = tuple(Turn(start, start + length, speaker, text) for start, length, speaker, text in sorted(rows))
    with np.errstate(divide="raise", invalid="raise"):
        found = DefaultModel(from_scratch).suggest(Broadcast("any", turns, language))
    for turn, each in zip(turns, found, strict=True):
        assert all(0 <= chance <= 1 for chance in (each.score, each.role_confidence, each.story_start, each.filler))
        assert all(turn.start < cut < turn.end for cut in each.story_cuts)


def test_predicting_imports_nothing_that_only_training_needs():
    script = (
        "import sys; from newsdesk.models.registry import ModelSettings;"
        "from tests.models.synthetic import bulletin; ModelSettings().build().suggest(bulletin());"
        "sys.exit(bool({'sklearn', 'scipy', 'torch', 'newsdesk.models.training'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[3]).returncode == 0
