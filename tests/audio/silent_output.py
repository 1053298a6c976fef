"""A sound device for tests: it takes samples in real time, and keeps them."""

import threading
import time

import numpy as np

from newsdesk.audio.render.clips import SampleFormat


class SilentOutput:
    def __init__(self, rate=16000, channels=1, pace=1.0):
        self.quality, self.pace = SampleFormat(rate, channels), pace
        self.lost = False
        self.buffers = []
        self._closed = None

    def open(self, fill):
        self.lost = False
        if self._closed is None:
            self._closed = threading.Event()
            threading.Thread(target=self._pull, args=(fill, self._closed), daemon=True).start()
        return self.quality

    def close(self):
        if self._closed:
            self._closed.set()
        self._closed = None

    def sound(self):
        return np.concatenate(self.buffers)

    def _pull(self, fill, closed):
        due = time.perf_counter()
        while not closed.wait(max(0.0, due - time.perf_counter())):
            buffer = np.empty((self.quality.rate // 100, self.quality.channels), np.float32)
            if not self.lost and fill(buffer, due):
                self.buffers.append(buffer)
            due += 0.01 / self.pace
