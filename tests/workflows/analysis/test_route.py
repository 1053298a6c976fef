import pytest
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Role, Turn
from newsdesk.core.cuts import SummaryEdits
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.length import Length
from newsdesk.formats.registry import write_broadcast
from newsdesk.project.project import Project
from newsdesk.workflows.analysis.analyze import AnalysisOptions, analyze
from newsdesk.workflows.analysis.listening import LineupMaker
from newsdesk.workflows.analysis.route import analysis_of, suggest
from newsdesk.workflows.analysis.summarize import summarize
from newsdesk.workflows.learning.loading import load_model
from tests.models.synthetic import TRIAL, bulletin


def test_splits_an_anchors_turn_at_the_sentence_that_opens_a_story():
    whole = bulletin()
    split = analysis_of(whole, load_model()).broadcast
    assert split.turns[-1].text == TRIAL
    assert " ".join(turn.text for turn in split.turns) == " ".join(turn.text for turn in whole.turns)
    assert len({turn.id for turn in split.turns}) == len(split.turns)
    before, after = suggest(split, load_model())[-2:]
    assert before.topic != after.topic


def test_an_analysis_analyzed_again_is_the_same():
    analysis = analysis_of(bulletin(), load_model())
    assert analysis_of(analysis.broadcast, load_model()) == analysis


def test_a_labelled_turn_is_not_split():
    labelled = bulletin().with_turns(replace(turn, topic="Mine") for turn in bulletin().turns)
    assert analysis_of(labelled, load_model()).broadcast == labelled


def test_predictions_fill_only_missing_labels_and_are_listed(tmp_path):
    first, *rest = bulletin().turns
    given = bulletin().with_turns([replace(first, role=Role.SOUNDBITE, summary=True), *rest])
    write_broadcast(given, tmp_path / "given.json")
    turns = analyze(tmp_path / "given.json", AnalysisOptions(length=Length(20, "seconds"), keep_turns=True))[0].turns
    assert (turns[0].role, turns[0].summary, turns[0].predicted) == (Role.SOUNDBITE, True, (Kind.TOPIC,))
    assert set(turns[1].predicted) == set(Kind)
    assert 0 < sum(turn.duration for turn in turns[1:] if turn.summary) <= 20
    assert turns[2].extras == {"suggested_name": "Jane Doe"}


def test_says_when_it_falls_back_on_structure():
    notices = []
    suggest(bulletin(), load_model(), notify=notices.append)
    suggest(replace(bulletin(), language="yo"), load_model(), notify=notices.append)
    assert len(notices) == 1
    assert "(yo)" in notices[0]


@pytest.mark.parametrize(("name", "cause"), [("paper", "--project"), ("best", "no model called")])
def test_a_model_that_cannot_be_had_is_explained(name, cause):
    with pytest.raises(NewsdeskError, match=cause):
        load_model(None, name)


def test_the_papers_model_without_summary_marks_gives_roles_and_says_what_is_missing(tmp_path):
    roles = [Role.ANCHOR, Role.SOUNDBITE] * 6
    turns = tuple(Turn(9 * n, 9 * n + 8, role, f"The {role} speaks.", role) for n, role in enumerate(roles))
    project, source, notices = Project.open_or_create(tmp_path / "project"), tmp_path / "new.json", []
    project.add(Broadcast("labelled", turns), "ana")
    write_broadcast(Broadcast("new", turns).unlabelled(), source)

    (result,) = analyze(source, AnalysisOptions(project=project.folder, model="paper"), notify=notices.append)
    assert [(turn.role, turn.summary) for turn in result.turns] == [(role, None) for role in roles]
    assert "without summary marks" in notices[-1]
    with pytest.raises(NewsdeskError, match="without summary marks"):
        summarize(source, project=project.folder, model="paper")
    assert len(summarize(source, project=project.folder, model="paper", selection="soundbites").cuts) == 6
    lineup = LineupMaker([analysis_of(result, load_model(project, "paper"))]).lineup(None, "model", SummaryEdits())
    assert not lineup.summary.cuts and "without summary marks" in lineup.remark
