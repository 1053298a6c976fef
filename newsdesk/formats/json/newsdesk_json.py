"""newsdesk JSON: one broadcast, one turn a line, with every field of `Broadcast` and `Turn`."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import asdict, replace

from newsdesk.core.broadcast import Broadcast, Label, Turn, Word
from newsdesk.core.codebook import Codebook
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.fingerprint import Fingerprint
from newsdesk.core.span import Span
from newsdesk.core.variables import folded
from newsdesk.formats import limits
from newsdesk.formats.json.codebook_json import as_json, declare
from newsdesk.formats.json.parsing import line_at, parse_json
from newsdesk.formats.labels import LABELS, PARSERS
from newsdesk.formats.paths import absolute_path, relative_path
from newsdesk.formats.source import SourceFile
from newsdesk.formats.times import parse_date, parse_time

VERSION = 1


class _StoredBroadcast(Struct):
    newsdesk: float = VERSION
    id: str | int | None = None
    date: str | None = None
    language: str | None = None
    audio: str | None = None
    music: tuple[Span, ...] | None = None
    audio_fingerprint: Fingerprint | None = None


def _default(field: msgspec.structs.FieldInfo) -> object:
    return {} if field.default_factory is dict else field.default


# A turn as the file holds it: with no `extras`, and where `recognised` is true for a copy of `words`. The doubtful
# words are listed apart, so that a word is always three values.
_StoredTurn: Any = msgspec.defstruct(
    "_StoredTurn",
    [
        *(
            (field.name, field.type | bool if field.name == "recognised" else field.type, _default(field))
            for field in msgspec.structs.fields(Turn)
            if field.name != "extras"
        ),
        ("doubtful", frozenset[int], frozenset()),
    ],
    forbid_unknown_fields=True,
)
# Other programs use these keys too. A value of another type is theirs, and is carried through.
_LABEL_KEYS: dict[str, Any] = {"codes": dict[str, Label | None], "note": str, "flag": bool}
_SHARED_KEYS = _LABEL_KEYS | {"language": str, "provisional": bool, "doubtful": frozenset[int]}
_OWN_KEYS = frozenset(_StoredTurn.__struct_fields__) - _SHARED_KEYS.keys()
# Put before another program's key where it would be taken for newsdesk's, or overwritten by it.
_FOREIGN = "source_"
_BROADCAST_KEYS = frozenset((*_StoredBroadcast.__struct_fields__, "turns"))
_decode_turn = msgspec.json.Decoder(_StoredTurn).decode
# numpy's scalars are the only other values that reach a turn.
_encode = msgspec.json.Encoder(enc_hook=lambda scalar: scalar.item()).encode


def encode(broadcast: Broadcast, folder: Path) -> bytes:
    """The content of a file that will be stored in `folder`."""
    audio = broadcast.audio or broadcast.replaced_audio
    head = {
        "newsdesk": VERSION,
        "id": broadcast.id,
        "date": broadcast.date,
        "outlet": broadcast.outlet or None,
        "language": broadcast.language or None,
        "audio": audio and relative_path(audio, folder),
        "audio_fingerprint": broadcast.fingerprint,
        "music": broadcast.music or None,
    }
    head = {key: value for key, value in head.items() if value is not None}
    head = _with_extras(head, broadcast.extras, _BROADCAST_KEYS)
    for turn in broadcast.turns:
        if cause := limits.impossible(turn.start, turn.end):
            raise NewsdeskError(f"{broadcast.id} cannot be saved: a turn {cause}")
    turns = b",\n".join([_line(_fields(turn)) for turn in broadcast.turns])
    return b'%b, "turns": [\n%b\n]}\n' % (_line(head)[:-1], turns)


def decode(content: bytes, path: Path, *, unlabelled: bool = False) -> Broadcast:
    """The broadcast in the UTF-8 `content` of the file at `path`, with its turns in the file's order.

    `unlabelled` says that it can hold no labels, so that what looks like codes, flags or notes is another program's.
    """
    fields: dict[str, Raw] = parse_json(content, path, dict[str, Raw])
    rest = {key: parse_json(bytes(raw), path) for key, raw in fields.items() if key != "turns"}
    if isinstance(version := rest.get("newsdesk"), int | float) and version > VERSION:
        raise FileError(path, f"written in format {version} by a newer newsdesk; upgrade newsdesk to read it")
    try:
        head = msgspec.convert(rest, _StoredBroadcast, strict=False)
        stored = msgspec.json.decode(fields.get("turns", b"null"), type=list[Raw] | None)
    except msgspec.ValidationError as error:
        raise FileError(path, f"not newsdesk JSON: {_plainly(error)}", 1) from None
    if stored is None:
        raise FileError(path, 'not newsdesk JSON: it has no list of "turns"', 1)
    if len(stored) > limits.MAX_TURNS:
        raise FileError(path, limits.TOO_MANY_TURNS)
    # Another program may mean something else by it, which is carried through.
    outlet = rest.pop("outlet") if isinstance(rest.get("outlet"), str) else ""
    if unlabelled and _has_type(rest.get("codes"), _LABEL_KEYS["codes"]):
        rest[f"{_FOREIGN}codes"] = rest.pop("codes")
    turns = []
    for number, raw in enumerate(stored, 1):
        try:
            turns.append(_turn(raw, unlabelled))
        except (msgspec.DecodeError, ValueError) as error:
            line = line_at(content, content.find(bytes(raw)))
            raise FileError(path, f"turn {number}: {_plainly(error)}", line) from None
    return Broadcast(
        id=str(head.id or path.stem),
        turns=tuple(turns),
        language=head.language or "",
        date=head.date,
        outlet=outlet,
        audio=absolute_path(head.audio, path.parent) if head.audio else None,
        music=head.music or (),
        extras={key: value for key, value in rest.items() if key not in _BROADCAST_KEYS},
        fingerprint=head.audio_fingerprint,
    )


def recognises(source: SourceFile) -> bool:
    return "newsdesk" in source.json_keys or "turns" in source.json_keys


def read(source: SourceFile) -> list[Broadcast]:
    broadcast = decode(source.json_content, source.path)
    for number, turn in enumerate(broadcast.turns, 1):
        for word in (*turn.words, *(turn.recognised or ())):
            if cause := limits.impossible(word.start, word.end):
                raise source.error(f"turn {number}: the word {word.text[:40]!r} {cause}")
    for span in broadcast.music:
        if cause := limits.impossible(span.start, span.end):
            raise source.error(f"a stretch of music {cause}")
    broadcast = _with_all_codes(broadcast, source)
    date = parse_date(broadcast.date or "")
    # A time of day may follow the date.
    return [replace(broadcast, date=date) if date and date not in str(broadcast.date) else broadcast]


def write(broadcast: Broadcast, path: Path, codebook: Codebook) -> bytes:
    own = {"codebook": as_json(codebook)} if codebook.variables else {}
    return encode(replace(broadcast, extras=_with_extras(own, broadcast.extras)), path.parent)


def _with_all_codes(broadcast: Broadcast, source: SourceFile) -> Broadcast:
    """Codes may also stand on the broadcast, for all its turns, or beside `role`, if their variable is known."""
    extras = dict(broadcast.extras)
    if isinstance(extras.get("codebook"), dict):
        declare(source, extras.pop("codebook"))
    codebook, shared = source.codebook, {}
    if _has_type(extras.get("codes"), _LABEL_KEYS["codes"]):
        shared = _codes(extras.pop("codes"))
    coded = {folded(name) for turn in broadcast.turns for name in turn.codes}
    turns = []
    try:
        _check_foreign_codes(extras, coded, source)
        for turn in broadcast.turns:
            if shared or turn.extras:
                _check_foreign_codes(turn.extras, coded, source)
                loose = {key: value for key, value in turn.extras.items() if codebook.find(key)}
                rest = {key: value for key, value in turn.extras.items() if key not in loose}
                turn = replace(turn, codes=shared | _codes(loose) | turn.codes, extras=rest)
            turns.append(turn)
    except ValueError as error:
        raise source.error(f"turn {len(turns) + 1}: {error}") from None
    return replace(broadcast, turns=tuple(turns), extras=extras)


def _check_foreign_codes(extras: dict[str, Any], coded: set[str], source: SourceFile) -> None:
    """Raises ValueError where they name a variable, or one that is `coded` elsewhere, and so were meant as labels."""
    given = extras.get("codes")
    if isinstance(given, dict) and any(folded(name) in coded or source.codebook.find(name) for name in given):
        _codes(given)
    elif given:
        source.note('kept its "codes" as they are, but not as labels, which are written {"section": "war"}')


def _codes(given: dict[str, Any]) -> dict[str, Label]:
    """Raises ValueError."""
    for name, value in given.items():
        if isinstance(value, list | dict):
            raise ValueError(f"the code for {name[:40]!r} must be one value, as text or a number")
    return {name: value for name, value in given.items() if value not in (None, "")}


def _has_type(value: object, kind: Any) -> bool:
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError:
        return False
    return True


def _with_extras(fields: dict[str, Any], extras: dict[str, Any], own: Collection[str] = ()) -> dict[str, Any]:
    return fields | {_FOREIGN * (key in fields) + key: value for key, value in extras.items() if key not in own}


def _line(fields: dict[str, Any]) -> bytes:
    return msgspec.json.format(_encode(fields), indent=0)


def _fields(turn: Turn) -> dict[str, Any]:
    fields: dict[str, Any] = {"start": turn.start, "end": turn.end, "speaker": turn.speaker, "text": turn.text}
    for key in LABELS:
        if (label := getattr(turn, key)) is not None:
            fields[key] = label
    for key in ("story_id", "codes", "predicted", "id", "estimated", "language", "provisional"):
        if value := getattr(turn, key):
            fields[key] = value
    if turn.words:
        fields["words"] = _triples(turn.words)
    if doubtful := [place for place, word in enumerate(turn.words) if word.doubtful]:
        fields["doubtful"] = doubtful
    if turn.note is not None:
        fields |= {"flag": True, "note": turn.note} if turn.note else {"flag": True}
    if turn.recognised is not None:
        fields["recognised"] = True if turn.words and turn.recognised == turn.words else _triples(turn.recognised)
    return _with_extras(fields, turn.extras, _OWN_KEYS) if turn.extras else fields


def _triples(words: tuple[Word, ...]) -> list[tuple[float, float, str]]:
    return [(word.start, word.end, word.text) for word in words]


def _turn(raw: Raw, unlabelled: bool) -> Turn:
    extras: dict[str, Any] = {}
    try:
        stored = _decode_turn(raw)
    except msgspec.ValidationError:
        stored = None
    if stored is None or (unlabelled and (stored.codes or stored.note is not None)):
        stored, extras = _untidy_turn(msgspec.json.decode(raw, type=dict[str, Any]), unlabelled)
    if cause := limits.impossible(stored.start, stored.end):
        raise ValueError(f"it {cause}")
    if stored.doubtful:
        stored.words = tuple(replace(word, doubtful=at in stored.doubtful) for at, word in enumerate(stored.words))
    if isinstance(stored.recognised, bool):
        stored.recognised = stored.words if stored.recognised else None
    fields = asdict(stored)
    del fields["doubtful"]
    return Turn(**fields, extras=extras)


def _untidy_turn(fields: dict[str, Any], unlabelled: bool) -> tuple[Any, dict[str, Any]]:
    """The stored turn, and the keys of other programs."""
    known, extras = {}, {}
    for key, value in fields.items():
        if not (key in _OWN_KEYS or (key in _SHARED_KEYS and _has_type(value, _SHARED_KEYS[key] | None))):
            extras[key] = value
        elif value is not None and unlabelled and key in _LABEL_KEYS:
            extras[_FOREIGN + key] = value
        elif value is not None:
            known[key] = _codes(value) if key == "codes" else _tidied(key, value)
    if known.pop("flag", False):
        known.setdefault("note", "")
    return msgspec.convert(known, _StoredTurn), extras


def _tidied(key: str, value: Any) -> Any:
    """A value as a script or a person wrote it, such as "Anchor" or "1:02", in its stored form."""
    if key in ("words", "recognised") and isinstance(value, list):
        return [_word(word) for word in value]
    if key == "predicted" and isinstance(value, str):
        return PARSERS[key](value)
    if isinstance(value, bool | list | dict):
        return value
    if key in ("start", "end") and isinstance(value, str):
        return value if (seconds := parse_time(value)) is None else seconds
    if key in LABELS and LABELS[key].values:
        return PARSERS[key](str(value))
    return str(value) if key in (*LABELS, "speaker", "text", "id", "story_id") else value


def _word(given: Any) -> Any:
    if isinstance(given, dict):
        return [given.get("start"), given.get("end"), given.get("text", given.get("word"))]
    return given[:3] if isinstance(given, list) else given


def _plainly(error: Exception) -> str:
    message = str(error).replace("`", '"').replace("$.", "").replace("Object missing required field", "it has no")
    return message[:1].lower() + message[1:]
