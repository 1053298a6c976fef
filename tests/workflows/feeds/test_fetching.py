import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

import newsdesk
from newsdesk import NewsdeskError, Project, fetch_feeds, import_feed
from newsdesk.cli.main import main
from newsdesk.core.chapters import Chapter, chapters_of
from newsdesk.storage.home import home_folder
from tests.building import bulletin
from tests.feed_server import Reply, at, item, recording, redirect, rss, webvtt

SIX, SEVEN, EIGHT, NINE = (f"Morning News 2026-03-02 0{hour}00 At {hour}" for hour in (6, 7, 8, 9))


@pytest.fixture
def project(tmp_path):
    return Project.open_or_create(tmp_path / "project")


def recordings(project):
    return sorted(path.name for path in project.folder.glob("recordings/feeds/*") if path.name != ".gitignore")


def test_the_commands_take_the_latest_and_then_only_what_is_new(host, tmp_path, capsys):
    folder = tmp_path / "new"
    host.publish(host.bulletin(7), host.bulletin(8), host.bulletin(6), item("A blog post", date=at(10)))
    address = host.serve("/moved", redirect("/feed.xml"))
    assert main(["import", str(folder), address, "--latest", "2"]) == 0
    project = Project.open(folder)
    found = project.found(EIGHT)
    assert project.broadcast_ids() == [SEVEN, EIGHT]
    assert (found.date, found.outlet) == ("2026-03-02T08:00-05:00", "Morning News")
    assert found.audio.read_bytes() == recording(8)
    assert f"{EIGHT}: added" in capsys.readouterr().out

    host.publish(*map(host.bulletin, (9, 8, 7, 6)))
    assert fetch_feeds(project).added == [NINE] and not fetch_feeds(project).imported
    assert import_feed(project, address, latest=4).added == [SIX]
    assert [len(host.requests[f"/{hour}.wav"]) for hour in (6, 7, 8, 9)] == [1] * 4

    assert main(["feeds", str(folder)]) == 0
    assert capsys.readouterr().out.split("\t")[1:] == ["Morning News", f"127.0.0.1:{host.server_port}\n"]
    assert main(["feeds", str(folder), "--remove", "morning news"]) == 0
    assert newsdesk.feeds(project) == [] and len(project.broadcast_ids()) == 4
    assert not list((home_folder() / "feeds").iterdir())
    assert not import_feed(project, address).added


@pytest.mark.parametrize(
    ("before", "after", "downloads"),
    [
        ({}, {"url": "/7.wav?listener=2", "title": "Corrected"}, 1),
        ({}, {"url": "/moved.wav", "date": "2026-03-02T12:00:00Z"}, 1),
        ({"guid": ""}, {"guid": "", "url": "/moved.wav"}, 1),
        ({}, {"guid": "new host", "title": "Corrected"}, 1),
        ({"guid": "", "date": ""}, {"guid": "", "date": "", "url": "/7.wav?listener=2"}, 1),
        # Only its sound can tell.
        ({}, {"date": at(9)}, 2),
    ],
)
def test_an_episode_that_the_feed_changes_enters_once(host, project, before, after, downloads):
    import_feed(project, host.publish(host.bulletin(7, **before)))
    host.serve("/moved.wav", recording(70))
    host.publish(host.bulletin(7, **after), title="Renamed")
    assert not fetch_feeds(project).added and not fetch_feeds(project).imported
    assert len(recordings(project)) == 1 and len(host.requests["/7.wav"]) == downloads


def test_bulletins_that_share_a_guid_an_address_or_a_time_all_enter(host, project):
    for hour in (7, 8):
        host.serve("/latest.wav", recording(hour))
        address = host.publish(item("The news", "latest", at(hour), "/latest.wav"))
        assert len(import_feed(project, address).added) == 1
    host.publish(*(host.bulletin(hour, guid="part", title="Part", date=at(9)) for hour in (1, 2)))
    assert fetch_feeds(project).added == [f"Morning News 2026-03-02 0900 Part{end}" for end in ("", "-2")]


def test_what_was_removed_stays_out_and_a_missing_recording_comes_only_when_asked_for(host, project):
    address = host.publish(host.bulletin(8), host.bulletin(7))
    import_feed(project, address)
    shutil.rmtree(project.remove(SEVEN))
    moved = Project(project.folder.rename(project.folder.with_name("renamed")))
    moved.found(EIGHT).audio.unlink()
    assert not fetch_feeds(moved).imported
    again = import_feed(moved, f"{address}?token=new")
    assert moved.broadcast_ids() == [EIGHT] and "stays out" in again.notes[0]
    assert moved.found(EIGHT).audio.read_bytes() == recording(8)


def test_copies_that_fetched_apart_merge_to_one_of_each_and_lose_no_work(host, project, tmp_path):
    address, copy = host.publish(*map(host.bulletin, (8, 7, 6))), Project(tmp_path / "copy").folder
    import_feed(project, address)
    host.publish(host.bulletin(9), host.bulletin(8, title="Corrected"), host.bulletin(7), host.bulletin(6))
    for hour in (6, 7):
        host.serve(f"/{hour}.wav", recording(10 * hour, seconds=24))
    import_feed(copy, address)
    Project(copy).add(bulletin(SIX, labelled=True, audio=Project(copy).found(SIX).audio), "bo")
    merged = newsdesk.merge(project, copy)
    assert project.broadcast_ids() == [SIX, f"{SIX}-2", SEVEN, EIGHT, NINE]
    assert project.work(f"{SIX}-2") and len(merged.notes) == 2
    assert not fetch_feeds(project).imported and not newsdesk.merge(project, copy).broadcasts
    newsdesk.remove_feed(project, address)
    newsdesk.merge(project, copy)
    assert newsdesk.feeds(project) == []


def test_a_failure_leaves_nothing_stops_no_other_and_is_tried_again(host, project):
    items = [*map(host.bulletin, (9, 8, 7, 6)), host.bulletin(5, "<enclosure url='/spare.wav'/>")]
    host.serve("/spare.wav", recording(5))
    host.serve("/5.wav", Reply(status=404))
    host.serve("/6.wav", Reply(recording(6), breaks_at=5000))
    host.serve("/7.wav", b"<html>Log in</html>")
    host.serve("/8.wav", recording(8, seconds=8))
    report = import_feed(project, host.publish(*items), size_limit=0.1)
    assert [str(fault) for fault in report.faults] == [
        f"{SIX}: the transfer broke off (tried 3 times)",
        f"{SEVEN}: what arrived is not a recording that newsdesk can read",
        f"{EIGHT}: it is larger than the limit of 0.1 MB",
    ]
    assert recordings(project) == [f"{name}.wav" for name in report.added] and len(report.added) == 2
    import_feed(project, host.publish(host.bulletin(1), path="/down", title="Down"))
    host.serve("/down", Reply(status=503))
    host.bulletin(6), host.bulletin(7)
    report = fetch_feeds(project)
    assert report.added == [SIX, SEVEN]
    assert [str(fault).partition(":")[0] for fault in report.faults] == ["Down", EIGHT]


def test_an_episode_that_is_cut_short_or_has_no_date_enters_with_a_notice(host, project):
    address, said = (
        host.publish(host.bulletin(7, "<itunes:duration>5:00</itunes:duration>"), host.bulletin(6, date="?")),
        [],
    )
    assert import_feed(project, address, notify=said.append).added == ["Morning News At 6", SEVEN]
    assert said == [
        "Morning News At 6: the feed gives it no date that can be read",
        f"{SEVEN}: it may be incomplete: it runs 0:04, and the feed says 5:00",
    ]


def test_what_is_no_feed_makes_no_project(host, tmp_path, capsys):
    causes = {
        host.serve("/page", b"<!DOCTYPE html><html><body>Our show</body></html>"): "a web page",
        host.publish(item("A blog post")): "no episode with a recording",
        host.serve("/gone", Reply(status=410)): "410 Gone",
        (tmp_path / "feed.xml").as_uri(): "only http",
    }
    for address, cause in causes.items():
        assert main(["import", str(tmp_path / "new"), address]) == 1
        assert cause in capsys.readouterr().err
    assert not (tmp_path / "new").exists()


def test_any_title_names_one_file_in_the_project(host, project):
    titles = ["../../up", 'CON: "a\\b"?*|', "新闻" * 200, ". \u202e."]
    items = (host.bulletin(hour, title=title, date="") for hour, title in enumerate(titles))
    added = import_feed(project, host.publish(*items, title="../")).added
    assert added == ["Episode", "新闻" * 20, "CON a b", "up"]
    assert recordings(project) == sorted(f"{name}.wav" for name in added)


def test_no_secret_reaches_the_project_its_exports_or_git(host, project, tmp_path, monkeypatch):
    host.serve("/hush1/7.wav", recording(7))
    episode = item("At 7", "hush2", at(7), "7.wav?key=hush3")
    address = host.publish(episode, path="/hush1/feed", title="Morning News (for hush4@example.org)")
    address = address.replace("//", "//ann:hush5@") + "?token=hush6"
    with pytest.raises(NewsdeskError, match="cannot be shared"):
        import_feed(project, address, share_address=True)
    assert import_feed(project, address).added == [SEVEN] and host.requests["/hush1/7.wav"][0]["Authorization"]
    newsdesk.export(project, tmp_path / "labels")
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"hush" in path.read_bytes()]
    subprocess.run(["git", "init", "-q", project.folder], check=True)
    seen = subprocess.check_output(["git", "-C", project.folder, "status", "--porcelain", "-uall"], text=True)
    assert "feeds/episodes" in seen and "recordings" not in seen

    monkeypatch.setenv("NEWSDESK_HOME", str(tmp_path / "colleague"))
    assert "not on this computer" in str(fetch_feeds(project).faults[0]) and len(host.requests["/hush1/feed"]) == 1


def test_a_strangers_feed_or_project_leads_to_nothing_private(network, project, tmp_path, monkeypatch):
    links = "<podcast:transcript url='http://nas.test/t'/><podcast:chapters url='file:///chapters.json'/>"
    targets = ["http://cdn.test/9.wav", "http://own.test/8.wav", "file:///7.wav"]
    network.addresses["cdn.test"] = network.addresses["public.test"]
    network.publish("cdn.test", recording(9))
    network.publish(
        "public.test", rss(*(item(f"At {9 - n}", "", at(9 - n), url, extra=links) for n, url in enumerate(targets)))
    )
    report = import_feed(project, "http://public.test/feed", share_address=True)
    assert report.added == [NINE] and len(report.faults) == len(report.notes) == 2
    assert network.asked == ["public.test", "cdn.test"]

    network.publish("nas.test", rss(item("At 9", "", at(9), "http://cdn.test/9.wav"), title="Ours"))
    import_feed(project, "http://nas.test/feed", share_address=True)
    network.asked.clear()
    monkeypatch.setenv("NEWSDESK_HOME", str(tmp_path / "colleague"))
    assert "Ours: nas.test leads to a private network" in str(fetch_feeds(project).faults[-1])
    assert network.asked == ["public.test"]


def test_two_fetches_at_once_download_each_episode_once(host, project):
    import_feed(project, host.publish(host.bulletin(6)))
    host.publish(*map(host.bulletin, (8, 7, 6)))
    with ThreadPoolExecutor() as pool:
        assert sorted(report.added for report in pool.map(fetch_feeds, [project.folder] * 2)) == [[], [SEVEN, EIGHT]]
    assert len(host.requests["/7.wav"]) == 1


def test_a_transcript_and_chapters_are_believed_only_if_they_fit_the_recording(host, project, tmp_path):
    host.serve("/t.vtt", webvtt(bulletin()))
    host.serve("/fr.vtt", webvtt(bulletin()).replace(b"river", b"fleuve"))
    host.serve("/c.json", b'{"chapters": [{"startTime": 0, "title": "Water"}, {"startTime": 8.4, "title": "Money"}]}')
    chapters = "<podcast:chapters url='c.json'/><itunes:duration>0:24</itunes:duration>"
    links = chapters + (
        "<podcast:transcript url='fr.vtt' type='text/vtt' language='fr'/>"
        "<podcast:transcript url='t.vtt' type='text/vtt'/>"
        "<podcast:transcript url='gone.json' type='application/json'/><podcast:transcript url='t' type='text/html'/>"
    )
    items = (
        host.bulletin(9, chapters, seconds=54),
        host.bulletin(8, links, seconds=54),
        host.bulletin(7, links, seconds=24),
    )
    report = import_feed(project, host.publish(*items))
    fits, with_adverts, bare = map(project.found, (SEVEN, EIGHT, NINE))
    assert [(t.start, t.speaker, t.text, t.estimated) for t in fits.turns] == [
        (t.start, t.speaker, t.text, False) for t in bulletin().turns
    ]
    assert chapters_of(fits) == [Chapter(0, "Water"), Chapter(8.4, "Money")]
    assert len(with_adverts.turns) == 12 and all(turn.estimated for turn in with_adverts.turns)
    assert not chapters_of(bare) and "for 0:24 of sound: the recording runs 0:54" in report.notes[-1]
    topics = [each.topic for each in newsdesk.suggest(fits, newsdesk.load_model(project))]
    assert topics == ["Water"] * 4 + ["Money"] * 8 and not project.annotators()

    # A table holds only the day, and is still the same broadcast.
    [table] = newsdesk.export(project, tmp_path / "labels", format="csv", broadcasts=[SEVEN])
    assert not newsdesk.import_files(project, table).imported[0].is_new and project.found(SEVEN).date == fits.date
