import time

import numpy as np
import psutil
import pytest

from newsdesk.core.sound import Moment, Sound
from newsdesk.video.projector import Projector
from tests.video.numbered import number_of, numbered

BOX = (128, 72)


@pytest.fixture(scope="module")
def sounds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    return Sound(numbered(folder / "a.mp4", 30, g="250")), Sound(numbered(folder / "b.mp4", 4, first=1000))


@pytest.fixture
def projector():
    yield (projector := Projector())
    projector.close()


def eventually(ask):
    deadline = time.monotonic() + 30
    while not (answer := ask()):
        assert time.monotonic() < deadline
        time.sleep(0.001)
    return answer


def final(projector, moment, box=BOX, following=None):
    return eventually(lambda: (still := projector.still(moment, box, following)).is_final and still)


def test_any_run_of_seeks_ends_on_the_right_frame(projector, sounds):
    generator = np.random.default_rng(0)
    number = 0
    for _ in range(60):
        # Steps, short jumps and long ones, some of which are not waited for.
        number = (number + int(generator.choice([1, -1, -5, 12, 200, -200, 600]))) % 750
        moment = Moment(sounds[0], (number + 0.5) / 25)
        if generator.random() < 0.3:
            projector.still(moment, BOX)
        else:
            assert number_of(final(projector, moment).image) == number
    assert number_of(final(projector, Moment(sounds[0], 100)).image) == 749
    assert final(projector, Moment(sounds[0], 100), (256, 256)).image.height == 144


def test_the_frame_beyond_a_cut_is_ready_the_first_time_it_is_asked_for(projector, sounds):
    here, beyond = Moment(sounds[0], 9.5), Moment(sounds[1], 2.0)
    final(projector, here, following=beyond)
    eventually(lambda: (slides := projector._standby._slides) and slides[-1].image)
    assert number_of(projector.still(beyond, BOX).image) == 1050


def test_a_paused_video_is_not_held_open_and_a_lost_one_is_named(projector, tmp_path):
    path = numbered(tmp_path / "a.mp4")
    final(projector, Moment(Sound(path), 2))
    eventually(lambda: str(path) not in [file.path for file in psutil.Process().open_files()])
    path.unlink()
    still = final(projector, Moment(Sound(path), 0))
    assert still.image is None and "a.mp4" in still.message
