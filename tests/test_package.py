import re

import newsdesk


def test_the_manuals_example_runs_and_it_names_the_whole_api(pytestconfig, tmp_path, monkeypatch):
    page = (pytestconfig.rootpath / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in newsdesk.__all__ if f"`{name}" not in page] == []
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert (tmp_path / "summary.mp3").stat().st_size > 100_000
    assert len(list((tmp_path / "labels").iterdir())) == 6


def test_the_manuals_links_lead_somewhere(pytestconfig):
    pages = [pytestconfig.rootpath / "README.md", *(pytestconfig.rootpath / "docs").rglob("*.md")]
    links = [
        page.parent / link
        for page in pages
        for link in re.findall(r"\]\(([^:#)]+)[#)]", page.read_text(encoding="utf-8"))
    ]
    assert links and [link for link in links if not link.exists()] == []
