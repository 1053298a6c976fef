import json
import shutil

import pytest

from newsdesk.cli.main import main
from newsdesk.project.project import Project
from newsdesk.project.team.merging import merge
from newsdesk.project.team.rules import Rules, load_rules
from newsdesk.workflows.teams import agreement, set_rules
from tests.building import bulletin

NAMES = [f"news-{number}" for number in range(2000)]


def drawn(rules, names):
    return set(filter(rules.sets_aside, names))


@pytest.mark.parametrize(("count", "share", "expected"), [(1, 0.1, 1), (7, 0.2, 2), (30, 0.1, 3), (9, 0, 0), (9, 1, 9)])
def test_the_share_is_exact_when_it_is_set(count, share, expected):
    assert len(drawn(Rules().with_share(share, NAMES[:count]), NAMES[:count])) == expected


def test_the_draw_holds_as_the_project_grows_and_the_share_changes():
    rules = Rules().with_share(0.2, NAMES[:20])
    first, grown = drawn(rules, NAMES[:20]), drawn(rules, NAMES)
    assert 360 < len(grown) < 440
    assert first <= grown <= drawn(rules.with_share(0.2, NAMES), NAMES) < drawn(rules.with_share(0.3, NAMES), NAMES)
    assert drawn(rules.with_share(0.1, NAMES), NAMES) < grown
    assert drawn(Rules().with_share(0.2, NAMES[19::-1]), NAMES) == grown


@pytest.fixture
def project(tmp_path):
    project = Project.open_or_create(tmp_path / "project")
    for name in ("monday", "tuesday", "wednesday", "thursday"):
        project.add(bulletin(name, labelled=True), "ann")
    return project


def test_the_command_sets_the_rules_and_agreement_counts_what_was_set_aside(project, capsys):
    assert main(["agreement", str(project.folder), "--set-aside"]) == 1
    assert main(["team", str(project.folder), "--blind", "--double-code", "50%", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    [first, second] = printed["set_aside"]
    assert (printed["blind"], printed["set_aside"][first]) == (True, ["ann"])
    for name in set(project.broadcast_ids()) - {second}:
        project.add(bulletin(name, labelled=True), "bo")
    report = agreement(project, set_aside=True)
    assert (report.codes["topic"].units, agreement(project).codes["topic"].units) == (3, 9)
    assert report.set_aside == {first: ("ann", "bo"), second: ("ann",)}


@pytest.mark.parametrize("share", ["0.2", "120%", "-5%", "many"])
def test_a_share_that_is_not_one_changes_nothing(project, capsys, share):
    with pytest.raises(SystemExit):
        main(["team", str(project.folder), "--blind", f"--double-code={share}"])
    assert "is not a share" in capsys.readouterr().err and load_rules(project.files) == Rules()


def test_the_later_rules_hold_through_a_merge_and_through_git(project):
    set_rules(project, double_coding=0.25)
    copy = Project.open(shutil.copytree(project.folder, project.folder.with_name("copy")))
    later = set_rules(copy, blind=True)
    ours, theirs = ((each.folder / "team.json").read_text() for each in (project, copy))
    assert merge(copy, project).notes == [] and merge(project, copy).notes
    assert load_rules(project.files) == load_rules(copy.files) == later
    (project.folder / "team.json").write_text(f"<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> theirs\n")
    assert load_rules(project.files) == later
