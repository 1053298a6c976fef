import numpy as np
import pytest
import soundfile

from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.peaks import compute_peaks, load_peaks, measure_bins
from newsdesk.storage.cache import cache_folder
from tests.audio.sounds import noise


@pytest.fixture
def click(tmp_path):
    """A click at 200.5 s, in the second channel only."""
    samples = np.zeros((250 * 11025, 2), np.int16)
    samples[round(200.5 * 11025), 1] = 16384
    soundfile.write(tmp_path / "click.wav", samples, 11025)
    return tmp_path / "click.wav"


def test_a_click_is_drawn_at_its_time_at_every_zoom(click):
    assert load_peaks(click) is None
    compute_peaks(click)
    peaks = load_peaks(click)
    assert (peaks.duration, peaks.loudest) == pytest.approx((250, 0.5), abs=0.001)
    for start, end in ((200.4, 200.6), (195, 205), (0, 250), (-500, 3000)):
        low, high, _ = peaks.columns(start, end, 900)
        lit = start + (np.flatnonzero(high) + 0.5) * (end - start) / 900
        assert high.max() == pytest.approx(0.5, abs=0.001)
        assert np.abs(lit - 200.5).max() <= max(0.006, (end - start) / 900)
        assert not low.any()
    assert not np.any(peaks.columns(260, 270, 50))


def test_a_changed_file_or_a_damaged_cache_has_no_peaks(click):
    compute_peaks(click)
    (entry,) = (cache_folder() / "peaks").iterdir()
    entry.write_bytes(entry.read_bytes()[:5000])
    assert load_peaks(click) is None
    compute_peaks(click)
    soundfile.write(click, np.zeros(100), 8000)
    assert load_peaks(click) is None


def test_cached_bins_equal_those_measured_on_demand(tmp_path):
    soundfile.write(tmp_path / "a.flac", noise(30, 22050), 22050)
    compute_peaks(tmp_path / "a.flac")
    measured = measure_bins(Recording(tmp_path / "a.flac"), 1234, 5678)
    np.testing.assert_array_equal(load_peaks(tmp_path / "a.flac").bins(1234, 5678), measured)
