import numpy as np

from newsdesk.core.broadcast import Turn
from newsdesk.speech.diarize.voiceprints import excerpts_of
from newsdesk.workflows.people.matching import Gallery, group_voices


def voice(**likeness):
    """A unit voiceprint whose similarity to `voice(a=1)` is `a`, and so on. `z` takes up the rest."""
    vector = np.array([likeness.get(axis, 0) for axis in "abcdefz"], np.float32)
    vector[-1] = np.sqrt(max(0, 1 - vector @ vector))
    return np.stack([vector, 0 * vector])


def identify(gallery, *voices, present=()):
    return gallery.identify(voices, ["monday"] * len(voices), {("monday", name) for name in present})


def test_any_appearance_identifies_a_person_and_a_stranger_gets_no_name():
    gallery = Gallery(["Ann", "Ann", "Bo"], [voice(a=1), voice(b=1), voice(c=1)], 0.7)
    assert identify(gallery, voice(b=0.72), voice(c=0.9), voice(a=0.68)) == ["Ann", "Bo", ""]
    assert gallery.resemblances([voice(a=0.68), voice(c=0.5)]) == ["Ann", ""]
    assert identify(Gallery([], [], 0.7), voice(a=1)) == Gallery([], [], 0.7).resemblances([voice(a=1)]) == [""]


def test_a_voice_is_known_over_the_telephone_but_two_imitations_are_not_compared():
    def on_a_line(own, imitated):
        return np.stack([own[0], imitated[0]])

    gallery = Gallery(["Ann"], [on_a_line(voice(a=1), voice(b=1))], 0.7)
    assert identify(gallery, voice(b=0.9)) == ["Ann"]
    assert identify(gallery, on_a_line(voice(c=1), voice(a=0.9))) == ["Ann"]
    assert identify(gallery, on_a_line(voice(c=1), voice(b=1))) == [""]


def test_a_second_speaker_of_one_broadcast_needs_more_to_get_the_same_name():
    gallery = Gallery(["Ann"], [voice(a=1)], 0.7)
    assert identify(gallery, voice(a=0.72), voice(a=0.95), voice(a=0.9)) == ["", "Ann", "Ann"]
    assert identify(gallery, voice(a=0.72), present=["ann"]) == [""]


def test_a_voice_that_is_like_many_gets_no_name_but_one_with_two_names_does():
    crowd = Gallery("ABCD", [voice(a=0.9, **{axis: 0.43}) for axis in "bcde"], 0.7)
    assert identify(crowd, voice(a=1)) == [""]
    twice = Gallery("ABCD", [voice(a=1), voice(a=0.95), voice(b=1), voice(c=1)], 0.7)
    assert identify(twice, voice(a=1)) == ["A"]
    assert twice.doubles() == {"A": "B", "B": "A"}


def test_near_misses_do_not_chain_two_voices_together_however_many_there_are():
    between = voice(a=0.85, b=0.52)
    voices = [voice(a=1), between, voice(a=0.45, b=0.89), *[voice(c=1)] * 600, voice(a=0.95)]
    assert group_voices(voices, 0.7).tolist() == [0, 0, 2, *[3] * 600, 0]


def test_excerpts_are_spread_over_the_time_that_a_speaker_has_alone():
    turns = [Turn(0, 8, "A"), Turn(1, 4, "B"), Turn(8, 8.5, "C"), Turn(9, 19, "D", estimated=True), Turn(20, 84, "E")]
    excerpts = {who: np.frombuffer(own, np.float32).tolist() for who, own in excerpts_of(turns).items()}
    assert excerpts == {"A": [4, 8], "E": [edge for start in range(24, 84, 8) for edge in (start, start + 4)]}
