"""A clone of a synthetic project of format 3. Its files are never made again: every release must open them whole."""

import shutil

import pytest

import newsdesk
from newsdesk import Project
from newsdesk.core.span import Span
from newsdesk.project.editing.saved_summaries import summary_called
from newsdesk.project.store.feeds import FeedStore
from newsdesk.project.team.rules import load_rules

EPISODE = "Morning News 2026-03-02 0700 At 7"


@pytest.fixture
def project(pytestconfig, tmp_path):
    return Project.open(shutil.copytree(pytestconfig.rootpath / "tests/stored/format-3", tmp_path / "project"))


def test_each_coders_codes_follow_a_renamed_value(project):
    desks = {name: [turn.label("desk") for turn in project.labelled("monday", name).turns] for name in ("ann", "bo")}
    assert desks == {"ann": 4 * ["north"] + 4 * ["south"] + 4 * ["coast"], "bo": 4 * ["coast"] + 8 * [None]}
    assert (project.base("monday").outlet, project.base("monday").audio.is_file()) == ("Radio Aldermere", True)
    rules = load_rules(project.files)
    assert (rules.blind, rules.double_coding) == (True, 0.5)


def test_a_digest_and_a_locked_summary_with_word_edits(project):
    week, by = summary_called(project, "Week")
    assert (week.broadcasts, week.edits.length.amount, by) == (("monday", "tuesday"), 12, "ann")
    quote, *others = newsdesk.summarize(project=project.folder, saved="Monday").cuts
    assert (quote.start, quote.end, quote.text) == (4.3, 5.7, "I never saw anything like it.")
    assert [round(cut.start) for cut in others] == [8, 8, 16]
    assert not any(cut.overlap(Span(8.25, 8.45)) for cut in others)


def test_a_feed_and_its_receipt(project):
    assert [feed.title for feed in newsdesk.feeds(project)] == ["Morning News"]
    assert [receipt.broadcast for receipt in FeedStore(project.files).receipts()] == [EPISODE]
    assert project.base(EPISODE).date == "2026-03-02T07:00-05:00"


def test_a_named_run_with_its_paired_tests(project):
    run = project.runs.in_use("default")
    assert (run.title, run.codes["desk"].labels) == ("baseline", 5)
    assert run.differences["summary_score"].finding == "too few broadcasts to tell"
