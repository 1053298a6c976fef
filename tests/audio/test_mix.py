"""No voice is lost when channels and tracks become one sound."""

import numpy as np
import pytest
import soundfile
from av.stream import Disposition

from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.render.clips import Clip
from newsdesk.audio.render.encode import write_sound
from newsdesk.core.sound import Sound
from tests.audio.sounds import Take, heard_at, muxed, speech

RATE = 8000
VOICE, OTHER = speech(12, RATE), speech(12, RATE, seed=1)
HOST, GUEST = speech(12, RATE, silent=(4, 8)), OTHER - speech(12, RATE, seed=1, silent=(4, 8))


def stereo(path, *channels):
    soundfile.write(path, np.hstack(channels), RATE, "FLOAT")
    return Recording(path)


def take(samples, disposition=0, codec="flac", **tags):
    return Take(samples, RATE, codec, 0, disposition, tuple(tags.items()))


@pytest.mark.parametrize("span", [(0, 12), (4, 8), (5, 5.5)], ids=["throughout", "a clip", "a word"])
@pytest.mark.parametrize("signs", [(1, -1), (-1, 1), (0, 1, -1, -1, 1, 0)])
def test_opposite_polarity_does_not_cancel(tmp_path, span, signs):
    inside = np.s_[round(span[0] * RATE) : round(span[1] * RATE)]
    channels = [VOICE * abs(sign) for sign in signs]
    for channel, sign in zip(channels, signs, strict=True):
        channel[inside] *= sign
    mono = stereo(tmp_path / "a.wav", *channels).read(0, 12, mono=True)
    assert mono[inside].std() > 0.9 * {2: 1, 6: 4 / 6**0.5}[len(signs)] * VOICE[inside].std()


def test_a_seek_turns_over_what_streaming_does_and_so_does_a_saved_clip(tmp_path):
    recording = stereo(tmp_path / "a.wav", HOST + GUEST, HOST - GUEST)
    whole = np.concatenate(list(recording.blocks(seconds=0.13)))
    for start in (3.9, 4.01, 7.777, 11.5):
        np.testing.assert_allclose(recording.read(start, start + 0.5), whole[round(start * RATE) :][:4000], atol=1e-6)
    write_sound([Clip(recording.path, 3, 9)], tmp_path / "clip.wav")
    assert (
        soundfile.read(tmp_path / "clip.wav")[0].mean(1)[RATE : 5 * RATE].std()
        > 0.95 * GUEST[4 * RATE : 8 * RATE].std()
    )


def test_ordinary_and_wide_stereo_is_left_as_it_is(tmp_path):
    for right in (0.5 * VOICE, OTHER, 0 * VOICE):
        np.testing.assert_array_equal(stereo(tmp_path / "a.wav", VOICE, right).read(0, 12), np.hstack([VOICE, right]))


DEFAULT, DESCRIBED = Disposition.default, Disposition.visual_impaired
TRACKS = {
    "the default is second": ([take(OTHER), take(VOICE, DEFAULT)], (2,)),
    "an unnamed language is second": ([take(VOICE, DEFAULT), take(0.2 * OTHER)], (1,)),
    "description is the default": ([take(GUEST, DEFAULT | DESCRIBED), take(HOST)], (2,)),
    "description by title": ([take(GUEST, title="Audio Description"), take(HOST)], (2,)),
    "description by language": ([take(HOST), take(GUEST, language="nar")], (1,)),
    "commentary": ([take(HOST), take(GUEST, Disposition.comment)], (1,)),
    "languages that take turns": ([take(HOST, language="eng"), take(GUEST, language="fra")], (1,)),
    "a copy": ([take(VOICE), take(0.8 * VOICE)], (1,)),
    "microphones": ([take(HOST, DEFAULT), take(GUEST)], (1, 2)),
    "microphones that hear each other": ([take(HOST + 0.2 * GUEST), take(GUEST + 0.2 * HOST)], (1, 2)),
    "microphones and a dub": ([take(HOST), take(speech(12, RATE, 2), language="deu"), take(GUEST)], (1, 3)),
    "natural sound and a soundbite": ([take(HOST), take(GUEST + 0.15 * speech(12, RATE, 2))], (1, 2)),
    "channels as tracks": ([take(VOICE, codec="pcm_s16le")] * 2, (1, 2)),
}


@pytest.mark.parametrize("name", TRACKS)
def test_the_programmes_own_tracks_are_taken(tmp_path, name):
    takes, taken = TRACKS[name]
    assert Recording(muxed(tmp_path / "a.mka", *takes)).taken == taken


def test_microphones_are_mixed_to_one_channel_and_each_can_be_chosen(tmp_path):
    path = muxed(tmp_path / "a.mov", take(HOST + 0.3 * GUEST, codec="aac"), take(-0.3 * HOST - GUEST, codec="aac"))
    assert (mix := Recording(path)).channels == 1
    assert heard_at(mix, HOST, RATE)[1] > 0.85 and heard_at(mix, GUEST, RATE)[1] > 0.85
    assert heard_at(Recording(Sound(path, (1,))), GUEST, RATE)[1] == pytest.approx(0.3, abs=0.03)


def test_description_is_heard_where_there_is_nothing_else(tmp_path):
    assert Recording(muxed(tmp_path / "a.mka", take(VOICE, DESCRIBED))).read(0, 1).any()
