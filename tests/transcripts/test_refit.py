import pytest

from newsdesk.core.broadcast import Broadcast, Turn, Word, with_ids
from newsdesk.core.chapters import Chapter, chapters_of, with_chapters
from newsdesk.transcripts.refit import awaiting_refit, awaits_refit, refitted

FLOOD = "The river rose over its banks in the night. Oh dear. Crews pumped water out of the lower town."
BUDGET = "The budget passed after a long debate about taxes."
OLD_ADVERT = " ".join(["Acme mattresses ship free, and you may try one for a hundred nights."] * 3)
ADVERT = "The best socks that money can buy are now half price at every branch near you until Sunday."


def spoken(start, speaker, text, *, heard=False):
    words = tuple(Word(start + 0.4 * n, start + 0.4 * (n + 1), word) for n, word in enumerate(text.split()))
    return Turn(start, words[-1].end, speaker, text, words=words, recognised=words if heard else None)


def published(speaker):
    turns = (spoken(0, speaker, f"{FLOOD} {OLD_ADVERT} {BUDGET}"),)
    chapters = Chapter(0, "Flood"), Chapter(8, "Sponsor"), Chapter(23, "Budget")
    return awaiting_refit(with_chapters(Broadcast("a", with_ids(turns)), chapters), is_timed=True)


@pytest.mark.parametrize(("speaker", "shown"), [("Ada", "Ada"), ("", "S1")])
def test_published_words_and_chapters_move_past_each_advert(speaker, shown):
    misheard = FLOOD.replace("Oh dear", "Odia").replace("Crews", "Cruise")
    turns = spoken(0, "S2", "Listen up.", heard=True), spoken(30, "S1", f"{misheard} {ADVERT} {BUDGET}", heard=True)
    fitted, is_found = refitted(given := published(speaker), given.with_turns(with_ids(turns)))
    assert [(round(turn.start, 1), turn.speaker, turn.text) for turn in fitted.turns] == [
        (0, "S2", "Listen up."),
        (30, shown, FLOOD),
        (37.2, "S1", ADVERT),
        (44.4, shown, BUDGET),
    ]
    assert chapters_of(fitted) == [Chapter(30, "Flood"), Chapter(44.4, "Budget")]
    assert is_found and not awaits_refit(fitted)
    assert all(turn.recognised and not turn.estimated for turn in fitted.turns)


def test_a_transcript_of_other_speech_gives_way_to_what_was_heard():
    turns = with_ids([spoken(0, "S1", ADVERT, heard=True)])
    fitted, is_found = refitted(given := published("Ada"), given.with_turns(turns))
    assert fitted.turns == turns and not is_found and not chapters_of(fitted)
