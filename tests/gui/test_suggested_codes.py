from newsdesk.core.codebook import Codebook
from newsdesk.core.variables import Unit, Variable
from newsdesk.jobs.job import Done
from newsdesk.jobs.model_jobs import suggest_labels
from newsdesk.jobs.pool import Pool
from tests.building import bulletin


def test_suggestions_follow_the_codebook_and_the_stories(project, open_window, qtbot, press, monkeypatch):
    def submit(pool, job):
        if job.function is suggest_labels:
            pool._listen(job, Done(job.function(*job.arguments)))

    def sections():
        return [each.label("section") for each in session.suggestions[::4]]

    monkeypatch.setattr(Pool, "submit", submit)
    project.add(bulletin(labelled=True), "ann")
    session = open_window(project).session
    qtbot.waitUntil(lambda: sections() == [None] * 3)
    project.set_codebook(Codebook((Variable.closed("section", Unit.STORY, ["disaster", "politics", "farming"]),)))
    session.catch_up()
    qtbot.waitUntil(lambda: sections() == ["disaster", "politics", "farming"])
    session.select(4)
    press("J")
    qtbot.waitUntil(lambda: sections()[0] == sections()[1])
