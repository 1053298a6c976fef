"""A private PulseAudio server with a null sink, so that real playback can be recorded."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

RATE = 44100
AVAILABLE = bool(shutil.which("pulseaudio") and shutil.which("parec"))


class Pulse:
    def __init__(self, folder):
        self.folder, self.server = Path(folder), None
        self._socket = self.folder / "socket"
        (self.folder / "client.conf").write_text("autospawn = no\n")
        # ALSA knows of this server and of nothing else, so a test can never reach a real device.
        device = f'{{ type pulse server "unix:{self._socket}" }}'
        (self.folder / "alsa.conf").write_text(f"pcm.default {device}\nctl.default {device}\n")
        self.environment = {
            **dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), str(self.folder)),
            "PULSE_SERVER": f"unix:{self._socket}",
            "PULSE_CLIENTCONFIG": str(self.folder / "client.conf"),
            "ALSA_CONFIG_PATH": str(self.folder / "alsa.conf"),
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self.folder}/no-bus",
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={self.folder}/no-bus",
            "JACK_NO_START_SERVER": "1",
        }

    def popen(self, command, **options):
        environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"} | self.environment
        return subprocess.Popen(command, env=environment, **options)

    def start(self):
        self._socket.unlink(missing_ok=True)
        modules = (
            f"module-null-sink sink_name=null rate={RATE} channels=2 norewinds=1",
            f"module-null-sink sink_name=headphones rate={RATE} channels=2 norewinds=1",
            f"module-native-protocol-unix auth-anonymous=1 socket={self._socket}",
        )
        command = ["pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm"]
        command += ["--realtime=no", "--high-priority=no", *(f"--load={module}" for module in modules)]
        self.server = self.popen(command, stderr=subprocess.DEVNULL)
        deadline = time.monotonic() + 30
        while not self._socket.exists():
            assert self.server.poll() is None and time.monotonic() < deadline, "PulseAudio did not start"
            time.sleep(0.02)

    def stop(self):
        if self.server:
            self.server.kill()
            self.server.wait()

    @contextmanager
    def recording(self, sink="null"):
        """Gives a function that returns what has come out of the sink so far."""
        path = self.folder / "heard.raw"
        command = ["parec", "-d", f"{sink}.monitor", "--format=float32le", f"--rate={RATE}", "--latency-msec=10"]
        with path.open("wb") as file:
            recorder = self.popen([*command, "--channels=1"], stdout=file)
        try:
            deadline = time.monotonic() + 30
            while not path.stat().st_size and time.monotonic() < deadline:
                time.sleep(0.02)
            yield lambda: np.fromfile(path, np.float32)[:, None]
        finally:
            recorder.kill()
            recorder.wait()


@contextmanager
def private_pulse():
    # A socket's path must be short, which pytest's folders are not.
    with tempfile.TemporaryDirectory() as folder:
        pulse = Pulse(folder)
        try:
            yield pulse
        finally:
            pulse.stop()
