import csv

import av
import numpy as np
import pytest
import soundfile
import soxr
from msgspec.structs import replace

from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.render.clips import render, sample_format_of
from newsdesk.audio.render.loudness import gated_loudness, weighted_powers
from newsdesk.core.broadcast import Kind
from newsdesk.core.errors import FileError
from newsdesk.core.length import Length
from newsdesk.formats.registry import read_broadcasts
from newsdesk.summary.export.files import Export, save
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.planning import plan
from newsdesk.summary.summary import Analysis
from tests.audio.sounds import find
from tests.summary.bulletin import RATE, SUGGESTIONS, candidates_of


@pytest.fixture(scope="module")
def summary(bulletin):
    summary = plan(candidates_of(bulletin), Length(62, "seconds"))
    assert {"Ada", "Bo", "Cy"} <= {cut.turn.speaker for cut in summary.cuts}
    return summary


def loudness(samples, rate=RATE):
    return gated_loudness(weighted_powers(samples, rate))


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".mp3", ".M4A"])
def test_saved_sound_is_what_is_heard_levelled_and_no_longer_than_asked(summary, tmp_path, suffix):
    (path,) = save(summary, [Export(tmp_path / f"summary{suffix}")])
    saved = Recording(path)
    samples = saved.read(0, 99)
    heard = np.concatenate(list(render(summary.clips(), sample_format_of(summary.clips()), block_seconds=0.5)))
    assert (saved.rate, saved.channels) == (RATE, 1) and summary.duration - 0.001 <= saved.duration <= 62
    assert find(heard[-2 * RATE :], samples) == len(heard) - 2 * RATE
    if suffix in (".wav", ".flac"):
        np.testing.assert_allclose(samples, heard, atol=1e-4)
    assert loudness(samples) == pytest.approx(-16, abs=0.5)
    cuts = [loudness(saved.read(at, at + cut.duration)) for at, cut in zip(summary.starts, summary.cuts, strict=True)]
    assert max(cuts) - min(cuts) < 1
    assert np.abs(soxr.resample(samples, RATE, 4 * RATE)).max() < 10 ** (-1 / 20)
    if suffix in (".mp3", ".M4A"):
        with av.open(str(path)) as container:
            chapters = [(c["metadata"]["title"], float(c["start"] * c["time_base"])) for c in container.chapters()]
        assert chapters == [(each.title, pytest.approx(each.start, abs=0.002)) for each in summary.chapters()]


def test_cuts_fade_into_even_silent_gaps(summary):
    heard = np.concatenate(list(render(summary.clips(), sample_format_of(summary.clips()))))
    for start in summary.starts[1:]:
        assert np.abs(heard[round((start - 0.401) * RATE) : round((start + 0.001) * RATE)]).max() < 1e-3


def test_a_digest_of_unlike_recordings_has_the_best_quality_and_one_loudness(bulletin, tmp_path):
    deep = soxr.resample(soundfile.read(bulletin.audio)[0], RATE, 48000)
    soundfile.write(tmp_path / "deep.wav", np.column_stack([deep, deep]) / 4, 48000, "PCM_24")
    marked = [
        each.with_turns(replace(turn, summary=n == row) for n, turn in enumerate(each.turns))
        for each, row in ((bulletin, 1), (replace(bulletin, id="late/night", audio=tmp_path / "deep.wav"), 7))
    ]
    digest = plan(CandidateTurns([Analysis(each, SUGGESTIONS) for each in marked]), None, "marked")
    sound, *labels = save(digest, [Export(tmp_path / "digest.wav"), Export(tmp_path / "labels.txt", "labels")])
    info = soundfile.info(sound)
    assert (info.samplerate, info.channels, info.subtype) == (48000, 2, "PCM_24")
    for start, cut in zip(digest.starts, digest.cuts, strict=True):
        assert loudness(Recording(sound).read(start, start + cut.duration), 48000) == pytest.approx(-16, abs=0.3)
    assert [path.parent for path in labels] == [tmp_path, tmp_path]


def test_script_captions_cues_and_labels_all_tell_the_same_cuts(bulletin, summary, tmp_path):
    names = {"script.txt": "summary", "script.vtt": "summary", "cues.json": "cues", "labels.txt": "labels"}
    script, captions, cues, labels = save(summary, [Export(tmp_path / name, kind) for name, kind in names.items()])
    assert all(cut.text in script.read_text(encoding="utf-8") for cut in summary.cuts)
    spoken = read_broadcasts(captions)[0].turns
    assert " ".join(turn.text for turn in spoken) == " ".join(cut.text for cut in summary.cuts)
    assert spoken[-1].end == pytest.approx(summary.duration, abs=0.002)
    (sheet,) = read_broadcasts(cues)
    spans = [(cut.start, cut.end) for cut in summary.cuts]
    assert [(turn.start, turn.end) for turn in sheet.turns] == spans and sheet.audio == bulletin.audio
    assert all(turn.summary and turn.label(Kind.SUMMARY) is None for turn in sheet.turns)
    rows = [line.split("\t") for line in labels.read_text(encoding="utf-8").splitlines()]
    assert [(float(start), float(end)) for start, end, _ in rows] == spans
    assert rows[0][2] == "1. Flood: Ada (anchor)"


def test_a_digests_cue_sheet_gives_each_row_its_broadcast_and_recording(bulletin, tmp_path):
    soundfile.write(late := tmp_path / "late.wav", *soundfile.read(bulletin.audio))
    marked = [
        each.with_turns(replace(turn, summary=n == row) for n, turn in enumerate(each.turns))
        for each, row in ((bulletin, 1), (replace(bulletin, id="=late", audio=late, outlet="Nine"), 7))
    ]
    digest = plan(CandidateTurns([Analysis(each, SUGGESTIONS) for each in marked]), None, "marked")
    table, sheet = save(digest, [Export(tmp_path / name, "cues") for name in ("cues.csv", "cues.json")])
    rows = list(csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["broadcast"], row["outlet"], row["recording"]) for row in rows] == [
        (bulletin.id, "", str(bulletin.audio)),
        ("'=late", "Nine", str(late)),
    ]
    assert [float(row["summary_start"]) for row in rows] == pytest.approx(digest.starts, abs=0.001)
    assert [each.turns[0].start for each in read_broadcasts(table)] == [cut.start for cut in digest.cuts]
    assert read_broadcasts(sheet)[0].turns[1].extras["recording"] == str(late)


def test_soundbites_become_named_clips_inside_the_folder(bulletin, tmp_path):
    named = bulletin.with_turns(replace(t, speaker="../../Cy") if t.speaker == "Cy" else t for t in bulletin.turns)
    bites = plan(candidates_of(named), None, "soundbites")
    files = save(bites, [Export(tmp_path / "clips", "clips")])
    assert sorted((tmp_path / "clips").iterdir()) == files and files[1].name == "02 Di - Budget.wav"
    assert [Recording(file).duration for file in files] == pytest.approx(
        [cut.duration for cut in bites.cuts], abs=0.001
    )


def test_nothing_is_written_if_any_export_is_refused(bulletin, summary, tmp_path):
    for refused, cause in (
        (Export(bulletin.audio), "write over"),
        (Export(tmp_path / "a.txt", "labels"), "two results"),
        (Export(tmp_path / "a.doc"), "must end in"),
        (Export(tmp_path), "folder"),
    ):
        with pytest.raises(FileError, match=cause):
            save(summary, [Export(tmp_path / "a.txt"), refused])
    assert not list(tmp_path.iterdir())
