import pytest

from newsdesk.core.broadcast import Turn, Word
from newsdesk.transcripts.edges import with_whole_sentences


def heard(*texts, pause=0.1):
    turns, time = [], 0.0
    for speaker, text in zip("AB", texts, strict=True):
        words = tuple(Word(time + 0.3 * at, time + 0.3 * at + 0.25, word) for at, word in enumerate(text.split()))
        turns.append(Turn(time, words[-1].end, speaker, text, words=words, recognised=words))
        time = words[-1].end + pause
    return tuple(turns)


def test_the_start_of_a_sentence_goes_to_the_speaker_who_finishes_it():
    reporter, anchor = with_whole_sentences(heard("Ann Lee, Radio Nine. On Monday, Queen", "Astrid opened the bridge."))
    assert (reporter.text, anchor.text) == ("Ann Lee, Radio Nine.", "On Monday, Queen Astrid opened the bridge.")
    assert reporter.words[-1].end <= reporter.end <= anchor.start <= anchor.words[0].start
    assert anchor.recognised == anchor.words


@pytest.mark.parametrize(
    "turns",
    [
        heard("The bridge is shut. Ann Lee,", "engineers found cracks."),
        heard("The bridge is shut. The mayor says that she is sorry", "we did not know."),
        heard("The bridge is shut. The mayor", "We did not know.", pause=1),
        heard("The mayor", "said so."),
    ],
)
def test_hand_offs_long_sentences_pauses_and_whole_turns_stay(turns):
    assert with_whole_sentences(turns) == turns
