"""Installs a package of models, as pip would, for the length of one test."""

import sys

from newsdesk.models import registry
from newsdesk.models.own.guard import guarded_class

# It answers in numpy's types and gives no confidence, as a hasty one would.
ANCHORS = """
import numpy, newsdesk

ROLE = "anchor"

class Anchors(newsdesk.Model):
    predicts = {"role", "summary"}

    def fit(self, broadcasts, progress):
        pass  # fit

    def suggest(self, broadcast):
        return [newsdesk.Suggestion(numpy.float32(0.5), role=numpy.str_(ROLE)) for _ in broadcast.turns]

    def save(self, folder):
        pass

    @classmethod
    def load(cls, folder):
        return cls()
"""


def install(folder, monkeypatch, entry_points, **modules):
    """`entry_points` are by group and name, and `modules` give each one's code."""
    site = folder / "site-packages"
    (record := site / "my_models-1.0.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: my-models\nVersion: 1.0\n")
    lines = (
        line
        for group, entries in entry_points.items()
        for line in (f"[{group}]", *(f"{name} = {place}" for name, place in entries.items()))
    )
    (record / "entry_points.txt").write_text("\n".join(lines))
    for name, code in modules.items():
        (site / f"{name}.py").write_text(code)
        sys.modules.pop(name, None)
    monkeypatch.syspath_prepend(site)
    registry._plug_in.cache_clear()
    guarded_class.cache_clear()
    return site
