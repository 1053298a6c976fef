import os
import socket
import sys
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soundfile

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.errors import FileError
from tests.audio.sounds import encode, find, noise

SECONDS = 11


def write(path, samples, rate, how):
    if isinstance(how, str):
        return encode(path, samples, rate, how, picture=path.suffix in (".mp4", ".mkv", ".ts"))
    with soundfile.SoundFile(path, "w", rate, samples.shape[1], **how) as file:
        for start in range(0, len(samples), rate):
            file.write(samples[start : start + rate])
    return path


def vbr_mp3(path, seconds=SECONDS, rate=44100, channels=1):
    samples = noise(seconds, rate, channels)
    return write(path, samples, rate, {"bitrate_mode": "VARIABLE", "compression_level": 0.6}), samples


@pytest.mark.parametrize(
    ("name", "rate", "channels", "how"),
    [
        ("a.wav", 8000, 1, {"subtype": "ULAW"}),
        ("a.WAV", 96000, 6, {"subtype": "PCM_24"}),
        ("a.flac", 22050, 2, {}),
        ("a.sph", 16000, 2, {"format": "NIST"}),
        ("a.ogg", 16000, 1, {}),
        ("a.opus", 24000, 1, {"format": "OGG", "subtype": "OPUS"}),
        ("a.mp3", 44100, 2, {}),
        ("a.mp3", 22050, 1, {}),
        ("a.mp3", 8000, 1, {}),
        ("b.mp3", 48000, 1, "libmp3lame"),
        ("a.m4a", 44100, 1, "aac"),
        ("a.mp4", 16000, 6, "aac"),
        ("a.webm", 48000, 1, "libopus"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_every_format_is_read_at_the_time_it_was_written(tmp_path, name, rate, channels, how):
    samples = noise(SECONDS, rate, channels)
    recording = Recording(write(tmp_path / name, samples, rate, how))
    assert (recording.rate, recording.channels) == (rate, channels)
    assert recording.duration == pytest.approx(SECONDS, abs=0.07)
    for start in (9.3, 0, 4.111):
        piece = recording.read(start, start + 0.5)
        assert len(piece) == pytest.approx(rate / 2, abs=1)
        assert find(piece, samples) / rate == pytest.approx(start, abs=0.002)


@pytest.mark.parametrize(("name", "codec"), [("a.aac", "aac"), ("a.ts", "aac"), ("a.mkv", "aac"), ("a.mp2", "mp2")])
def test_seeking_agrees_with_reading_through_where_the_format_keeps_no_exact_index(tmp_path, name, codec):
    recording = Recording(write(tmp_path / name, noise(SECONDS, 32000), 32000, codec))
    whole = np.concatenate(list(recording.blocks()))
    assert len(whole) / 32000 == pytest.approx(recording.duration, abs=0.002) == pytest.approx(SECONDS, abs=0.1)
    for start in (9.3, 0.1, 4.111):
        assert find(recording.read(start, start + 0.5), whole) / 32000 == pytest.approx(start, abs=0.002)


@pytest.mark.parametrize(("rate", "channels"), [(44100, 1), (48000, 2), (22050, 2), (11025, 1)])
def test_pieces_of_an_mp3_are_those_of_one_whole_decoding(tmp_path, capfd, rate, channels):
    path, _ = vbr_mp3(tmp_path / "a.mp3", rate=rate, channels=channels)
    whole = soundfile.read(path, dtype="float32", always_2d=True)[0]
    pieces = np.concatenate(list(Recording(path).blocks(seconds=0.21)))
    np.testing.assert_allclose(pieces, whole, atol=1e-5)
    assert capfd.readouterr().err == ""


def test_a_vbr_mp3_whose_header_is_wrong_or_missing_is_read_to_its_true_end(tmp_path):
    path, samples = vbr_mp3(tmp_path / "part.mp3")
    content = path.read_bytes()
    tag = b"ID3\x03\0\0\0\0\x01\0" + b"\xff\xfb\x90\xc4" * 32
    (tmp_path / "joined.mp3").write_bytes(tag + content + tag + content + b"TAG" + bytes(125))
    (tmp_path / "captured.mp3").write_bytes(content[700:])
    for name, seconds in (("joined.mp3", 2 * SECONDS), ("captured.mp3", SECONDS)):
        recording = Recording(tmp_path / name)
        assert recording.duration == pytest.approx(seconds, abs=0.15)
        late = recording.duration - 1.5
        place = find(recording.read(late, late + 0.5), np.concatenate(list(recording.blocks(late - 5))))
        assert place / 44100 == pytest.approx(5, abs=0.001)
        assert find(recording.read(late, late + 0.5), samples) / 44100 == pytest.approx(SECONDS - 1.5, abs=0.06)


def test_an_mp3_is_read_with_no_room_on_the_disk(tmp_path, monkeypatch):
    path, samples = vbr_mp3(tmp_path / "a.mp3", 3)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "nowhere"))
    assert find(Recording(path).read(2, 2.5), samples) == 2 * 44100


def test_an_mp3_that_changes_rate_midway_keeps_all_its_sound(tmp_path):
    parts = [vbr_mp3(tmp_path / f"{rate}.mp3", 3, rate)[0].read_bytes() for rate in (44100, 22050)]
    (tmp_path / "mixed.mp3").write_bytes(b"".join(parts))
    recording = Recording(tmp_path / "mixed.mp3")
    assert recording.duration == pytest.approx(6, abs=0.25)
    assert recording.read(5, 5.5).std() > 0.1


def test_resampled_blocks_keep_time(tmp_path):
    recording = Recording(write(tmp_path / "a.wav", noise(5, 44100, 2), 44100, {}))
    mono = np.concatenate(list(recording.blocks(rate=16000, mono=True, seconds=0.7)))
    assert mono.shape == (80000,)
    np.testing.assert_allclose(mono[100:40000], noise(5, 16000)[100:40000, 0], atol=0.03)
    assert recording.read(4.5, 9).shape == (22050, 2)
    assert recording.read(7, 9, mono=True).shape == (0,)


def test_a_recording_is_never_held_whole(tmp_path):
    with soundfile.SoundFile(tmp_path / "long.wav", "w", 8000, 1) as file:
        for _ in range(20):
            file.write(np.zeros(480_000, np.int16))
    tracemalloc.start()
    frames = sum(map(len, Recording(tmp_path / "long.wav").blocks()))
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert frames == 9_600_000
    assert most < 3_000_000


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.ogg"])
def test_a_truncated_file_gives_what_it_has(tmp_path, name):
    samples = noise(40, 16000)
    path = write(tmp_path / name, samples, 16000, {})
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 1])
    recording = Recording(path)
    assert 15 < recording.duration < 22
    assert sum(map(len, recording.blocks())) / 16000 == pytest.approx(recording.duration, abs=0.3)
    assert find(recording.read(13, 13.5), samples) == 13 * 16000


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "(No such|not found|cannot find)"),
        (b"", "is empty"),
        (b"Dear listener,\n" * 99, "not a recording"),
        (bytes(9999), "not a"),
    ],
)
@pytest.mark.parametrize("name", ["a.mp3", "a.wav", "a.m4a"])
def test_what_is_not_sound_is_refused_by_name(tmp_path, capfd, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(FileError, match=f"{name}.*{cause}"):
        Recording(tmp_path / name)
    assert capfd.readouterr().err == ""


def test_a_playlist_in_disguise_opens_no_other_file_and_no_connection(tmp_path):
    encode(tmp_path / "private.aac", noise(1, 16000), 16000, "aac")
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.aac"
        playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
        for name, text in {
            "remote.m3u8": playlist.format(address),
            "remote.mp4": playlist.format(address),
            "local.m3u8": playlist.format(tmp_path / "private.aac"),
            "joined.mp4": "ffconcat version 1.0\nfile private.aac\n",
        }.items():
            (tmp_path / name).write_text(text)
            with pytest.raises(FileError, match="not a recording"):
                Recording(tmp_path / name)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_real_sphere_and_mp3(data):
    assert Recording(data / "audio/know.sph").duration == pytest.approx(23.962)
    whole = soundfile.read(data / "audio/voa-newscast.mp3", dtype="float32", always_2d=True)[0]
    late = Recording(data / "audio/voa-newscast.mp3").read(290, 291)
    np.testing.assert_allclose(late, whole[290 * 44100 : 291 * 44100], atol=1e-5)


def test_a_damaged_packet_costs_only_its_own_sound(tmp_path):
    samples = noise(7, 48000)
    content = bytearray((path := encode(tmp_path / "a.ac3", samples, 48000, "ac3")).read_bytes())
    content[len(content) // 4 : len(content) // 4 + 600] = np.random.default_rng(0).bytes(600)
    path.write_bytes(content)
    heard = Recording(path).read(0, 7)
    assert abs(find(heard[5 * 48000 : 6 * 48000], samples) - 5 * 48000) < 0.1 * 48000


def test_tags_in_an_old_encoding_do_not_stop_a_recording(tmp_path):
    content = encode(tmp_path / "a.m4a", noise(1, 16000), 16000, "aac").read_bytes()
    assert b"SoundHandler" in content
    (tmp_path / "a.m4a").write_bytes(content.replace(b"SoundHandler", "Sonorisé ici".encode("latin-1")))
    assert Recording(tmp_path / "a.m4a").read(0, 0.5).std() > 0.1


@pytest.mark.parametrize(("name", "how"), [("a.wav", {}), ("a.mp3", {}), ("a.m4a", "aac"), ("a.mkv", "aac")])
def test_a_recording_is_not_held_open_between_reads(tmp_path, name, how):
    samples = noise(SECONDS, 16000)
    recording = Recording(path := write(tmp_path / name, samples, 16000, how))
    for start in (8, 4):
        assert find(recording.read(start, start + 0.5), samples) / 16000 == pytest.approx(start, abs=0.1)
        # Windows refuses to rename an open file, and Linux lists them.
        path.rename(tmp_path / "moved").rename(path)
        if sys.platform == "linux":
            assert str(path) not in map(os.path.realpath, Path("/proc/self/fd").iterdir())
