from newsdesk.gui.dialogs.import_flow import add_files
from newsdesk.gui.dialogs.import_preview import PreviewDialog
from newsdesk.gui.dialogs.report import ReportDialog
from newsdesk.gui.shell.sidebar import ReviewProgress


def test_clear_files_go_in_doubtful_ones_are_asked_about_and_bad_ones_reported(
    qtbot, project, open_window, press, shown, tmp_path
):
    folder = tmp_path / "in"
    folder.mkdir()
    (folder / "clear.csv").write_text("start,end,speaker\n0,1,Ann\n")
    (folder / "&lt;bad.srt").write_text("")
    for name in ("one", "two"):
        (folder / f"{name}.txt").write_text("0\t5\tFlood\n5\t9\tSport\n")
    (folder / "unwanted.csv").write_text("0,5,Ann,x\n5,9,Bob,y\n")
    window = open_window(project)
    add_files(window.session, [folder], window)

    dialog = shown(PreviewDialog)
    assert project.broadcast_ids() == ["clear", "monday"]
    assert (dialog.confirm.text(), dialog.status.text()) == ("Import 2 files", "2 turns, 2 speakers")
    press("Tab", "Tab", "Down", "Down")
    qtbot.waitUntil(lambda: "'Flood' is not a role" in dialog.status.text(), timeout=20_000)
    assert not dialog.confirm.isEnabled()
    press("Down")
    qtbot.waitUntil(dialog.confirm.isEnabled, timeout=20_000)
    assert dialog.turns.items[1].topic == "Sport"
    press("Return")

    assert shown(PreviewDialog).confirm.text() == "Import"
    press("Escape")

    assert "&lt;bad.srt: the file is empty" in shown(ReportDialog).details.toPlainText()
    press("Return")
    assert project.broadcast_ids() == ["clear", "monday", "one", "two"]
    assert window.session.editor.id == "one"
    assert [turn.topic for turn in window.session.turns] == ["Flood", "Sport"]


def test_the_list_gives_the_length_of_the_recording(project):
    one_turn = (broadcast := project.found("monday")).with_turns(broadcast.turns[:1])
    assert ReviewProgress.of(one_turn).detail == "0:24 · 1 turn"


def test_a_long_report_opens_on_its_first_section_and_keeps_markup_as_text(qtbot):
    sections = {"Not imported": ["<b>bad</b>.srt"], "Repairs": ["a repair"] * 60}
    qtbot.addWidget(dialog := ReportDialog("Import", "", sections, None))
    with qtbot.waitExposed(dialog):
        dialog.show()
    bar = dialog.details.verticalScrollBar()
    assert bar.value() == 0 < bar.maximum()
    assert dialog.details.toPlainText().startswith("Not imported\n<b>bad</b>.srt")


def test_a_corrected_file_says_what_it_changed_and_what_conflicted(project, open_window, press, shown, qtbot, tmp_path):
    path = tmp_path / "friday.csv"
    rows = "start,end,speaker,role,text\n0,5,Ann,anchor,Good evening\n5,9,Bob,{},The river rose\n9,14,Cy,anchor,{}\n"
    path.write_text(rows.format("reporter", "We lost the whole farm"))
    window = open_window(project)
    add_files(window.session, [path], window)
    qtbot.waitUntil(lambda: window.session.editor.id == "friday", timeout=60_000)
    press("Down", "1")
    path.write_text(rows.format("soundbite", "We lost the whole barn"))
    add_files(window.session, [path], window)

    changed, conflicts = shown(ReportDialog).details.toPlainText().split("Conflicts")
    assert "friday" in changed and "friday" in conflicts
    assert (window.session.turns[1].role, window.session.turns[2].text) == ("anchor", "We lost the whole barn")


def test_an_import_that_ends_during_typing_leaves_the_broadcast_open(project, open_window, press, qtbot, tmp_path):
    (path := tmp_path / "friday.csv").write_text("start,end,speaker\n0,1,Ann\n")
    window = open_window(project)
    add_files(window.session, [path], window)
    press("T")
    press(text="Flo")
    qtbot.waitUntil(lambda: "friday" in window.sidebar.broadcasts.names, timeout=60_000)
    press("Return", text="ods")
    assert (window.session.editor.id, window.session.turns[0].topic) == ("monday", "Floods")


def test_an_unclear_encoding_is_chosen_with_a_preview(project, open_window, press, shown, qtbot, tmp_path):
    (path := tmp_path / "friday.srt").write_bytes("1\n00:00:01,000 --> 00:00:02,000\nŁódź\n".encode("cp1250"))
    window = open_window(project)
    add_files(window.session, [path], window)
    dialog = shown(PreviewDialog)
    assert (dialog.status.text(), dialog.confirm.isEnabled()) == ("Choose its encoding", False)
    press(text="Central")
    qtbot.waitUntil(lambda: [turn.text for turn in dialog.turns.items] == ["Łódź"], timeout=20_000)
    press("Return")
    qtbot.waitUntil(lambda: window.session.editor.id == "friday", timeout=60_000)
    assert window.session.turns[0].text == "Łódź"


def test_an_offset_is_typed_with_a_preview(project, open_window, press, shown, qtbot, tmp_path):
    (path := tmp_path / "friday.srt").write_text("1\n10:00:05,000 --> 10:00:07,000\nHello.\n")
    window = open_window(project)
    add_files(window.session, [path], window, with_options=True)
    dialog = shown(PreviewDialog)
    assert (dialog.reading.offset.placeholderText(), dialog.turns.items[0].start) == ("Detected: -10:00:00.000", 5)
    press("Return", text="-10:00:")
    qtbot.waitUntil(lambda: dialog.status.text().startswith("Write the offset"))
    press(text="02")
    qtbot.waitUntil(lambda: dialog.turns.items[0].start == 3, timeout=20_000)
    press("Return")
    qtbot.waitUntil(lambda: window.session.editor.id == "friday", timeout=60_000)
    assert window.session.turns[0].start == 3
