"""One HTML file that holds a summary's sound, player and script, and loads nothing else."""

import base64
import hashlib
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from newsdesk.core.span import clock
from newsdesk.summary.export.script import NO_WORDS, describe, origin, paragraphs_of
from newsdesk.summary.summary import Chapter, Summary

_PARTS = files("newsdesk.resources") / "summary-page"
# A multiple of three, so that the pieces of base64 join up.
_PIECE_BYTES = 3 << 18


def write_page(summary: Summary, mp3: Path | None, path: Path) -> None:
    """Write the page, with the MP3 inside it if there is one."""
    page, style, code = ((_PARTS / name).read_text(encoding="utf-8") for name in ("page.html", "page.css", "page.js"))
    chapters = summary.chapters()
    values = {
        "language": escape(summary.cuts[0].broadcast.language or "en"),
        "title": escape(summary.title),
        "facts": escape(describe(summary).replace(", ", " · ")),
        "kind": "audible" if mp3 else "silent",
        "style": style,
        "code": code,
        "code_hash": base64.b64encode(hashlib.sha256(code.encode()).digest()).decode(),
        "duration": f"{summary.duration:.3f}",
        "contents": "".join(
            f'<li><a href="#story-{number}">{escape(chapter.title)}</a></li>'
            for number, chapter in enumerate(chapters, 1)
        ),
        "stories": "\n".join(_story(summary, number, chapter) for number, chapter in enumerate(chapters, 1)),
    }
    before, after = (Template(part).substitute(values).encode() for part in page.split("$sound"))
    with path.open("wb") as file:
        file.write(before)
        if mp3:
            file.write(b'<audio controls preload="auto" src="data:audio/mpeg;base64,')
            with mp3.open("rb") as sound:
                while piece := sound.read(_PIECE_BYTES):
                    file.write(base64.b64encode(piece))
            file.write(b'"></audio>')
        file.write(after)


def _story(summary: Summary, number: int, chapter: Chapter) -> str:
    parts = [
        f'<section id="story-{number}" data-start="{chapter.start:.3f}">',
        f'<h2><button type="button"><time>{clock(chapter.start)}</time> <b>{escape(chapter.title)}</b></button></h2>',
    ]
    for cut, heard in paragraphs_of(summary, chapter.cuts):
        sentences = " ".join(
            f'<span data-start="{sentence.start:.3f}">{escape(sentence.text or NO_WORDS)}</span>' for sentence in heard
        )
        parts.append(
            f'<div class="cut {cut.turn.role or ""}"><p class="voice">{escape(cut.voice)}'
            f'<small>{escape(origin(summary, cut))}</small></p><p class="words">{sentences}</p></div>'
        )
    return "\n".join([*parts, "</section>"])
