from newsdesk import Length, NewsdeskError, Project, import_feed
from newsdesk.cli.main import main
from newsdesk.project.store.summaries import SummaryStore
from tests.building import bulletin
from tests.feed_server import Reply, webvtt


def test_a_scheduled_job_through_its_good_and_bad_mornings(host, tmp_path, capsys, monkeypatch):
    project, output = Project.open_or_create(tmp_path / "project"), tmp_path / "digest.txt"
    host.serve("/t.vtt", webvtt(bulletin()))
    items = [host.bulletin(hour, "<podcast:transcript url='t.vtt'/>", seconds=24) for hour in (9, 8, 7, 6)]

    def morning(*options):
        status = main(["digest", str(project.folder), "-o", str(output), *options])
        return status, *capsys.readouterr()

    def digests():
        store = SummaryStore(project.files)
        return sorted((len(each.broadcasts), store.get(each.id).edits.length) for each in store.listed)

    assert morning()[0] == 1
    import_feed(project, host.publish(*items[3:]))
    host.publish(*items[2:])
    status, said, _ = morning("--length", "12s")
    assert status == 0 and said.startswith(str(output)) and "river rose" in output.read_text()
    assert digests() == [(2, Length.parse("12s"))]

    output.unlink()
    assert morning()[:2] == (0, "") and not output.exists()

    import_feed(project, host.publish(items[0], path="/other", title="Other"), latest=0)
    host.serve("/other", Reply(status=503))
    assert morning()[:2] == (1, "")

    def full_disk(*_, **__):
        raise NewsdeskError("the disk is full")

    host.publish(*items[1:])
    with monkeypatch.context() as patch:
        patch.setattr("newsdesk.workflows.analysis.summarize.save", full_disk)
        assert morning()[:2] == (1, "")
    status, _, errors = morning()
    assert status == 3 and "newsdesk: Other: 127.0.0.1 answered 503" in errors and output.exists()
    assert digests() == [(1, Length.parse("12s")), (2, Length.parse("12s"))]
