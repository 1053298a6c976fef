"""Following the default device where the system does not do it for us, against a stand-in for PortAudio."""

import sys
from queue import Queue
from types import SimpleNamespace

import pytest

from newsdesk.audio.play import output
from newsdesk.audio.play.output import DeviceOutput


def device(index, rate=44100, outputs=2):
    return {"index": index, "hostapi": 0, "default_samplerate": rate, "max_output_channels": outputs}


class PortAudio:
    """Like the real one, it sees the devices only as it starts."""

    PortAudioError = OSError

    def __init__(self, devices):
        self.devices, self.started, self.closed = devices, Queue(), []
        self._initialize()

    def _initialize(self):
        self._listed = list(self.devices)

    def _terminate(self):
        self._listed = []

    def query_devices(self, kind=None):
        return self._listed[-1] if kind else self._listed

    def OutputStream(self, finished_callback, **settings):
        def close():
            self.closed.append(settings["device"])
            finished_callback()

        return SimpleNamespace(start=lambda: self.started.put(settings), close=close, **settings)


@pytest.fixture
def system(monkeypatch):
    def install(platform, *devices):
        portaudio = PortAudio(list(devices))
        monkeypatch.setitem(sys.modules, "sounddevice", portaudio)
        monkeypatch.setattr(output, "sys", SimpleNamespace(platform=platform))
        if platform == "darwin":
            monkeypatch.setattr(output, "_macos_default_device", lambda: portaudio.devices[-1]["index"])
        return portaudio

    return install


@pytest.fixture
def speakers(monkeypatch):
    monkeypatch.setattr(output, "_WATCH_SECONDS", 0.01)
    yield (speakers := DeviceOutput())
    speakers.close()


def test_on_macos_the_stream_moves_to_new_headphones_at_its_old_rate(system, speakers):
    portaudio = system("darwin", device(1))
    speakers.open(None)
    assert portaudio.started.get()["device"] == 1
    portaudio.devices.append(device(2, 48000))
    moved = portaudio.started.get(timeout=30)
    assert (moved["device"], moved["samplerate"], portaudio.closed) == (2, 44100, [1])
    assert not speakers.lost


def test_on_macos_headphones_plugged_in_while_the_device_was_released_are_found(system, speakers):
    portaudio = system("darwin", device(1))
    speakers.open(None)
    speakers.close()
    portaudio.devices.append(device(2, 48000))
    assert speakers.open(None).rate == 48000


def test_on_windows_sound_goes_to_the_sound_mapper(system, speakers):
    portaudio = system("win32", device(0, outputs=0), device(1), device(2))
    speakers.open(None)
    assert portaudio.started.get()["device"] == 1
