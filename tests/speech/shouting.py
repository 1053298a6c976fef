"""A stand-in for the careful pass, and quick words for it to improve."""

from msgspec.structs import replace

from newsdesk.transcripts.join import with_recognised
from newsdesk.transcripts.words import timed_words
from tests.building import bulletin, write_tones


def quick_bulletin(folder):
    given = bulletin(audio=write_tones(folder / "monday.wav"))
    return given.with_turns(
        with_recognised(replace(turn, text="", provisional=True), timed_words(turn)) for turn in given.turns
    )


def shout(monkeypatch):
    """The careful words are the quick ones in capitals. Returns the turns that are heard."""
    heard = []

    def transcribe(broadcast, wanted, *_, progress, **__):
        progress("Improving the words", 0.5)
        turns = list(broadcast.turns)
        for row in wanted:
            heard.append(turns[row])
            words = [replace(word, text=word.text.upper()) for word in turns[row].recognised]
            turns[row] = replace(with_recognised(turns[row], words), provisional=False)
        return broadcast.with_turns(turns)

    monkeypatch.setattr("newsdesk.speech.whisper.words.transcribe", transcribe)
    return heard
