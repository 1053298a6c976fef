"""What has been learned: one expert per step of the pipeline, on top of an optional base such as the starter models."""

import zipfile
import zlib
from dataclasses import dataclass, field, fields
from pathlib import Path

import numpy as np

from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.models.booster import Booster
from newsdesk.models.lexicon import Bags, Lexicon
from newsdesk.models.pipeline import STEPS, Question
from newsdesk.models.reading import Array, Table
from newsdesk.storage.files import naming_faults, replacing

FORMAT = 1
_MOST_BYTES = 200_000_000


@dataclass(frozen=True)
class Expert:
    """answer = trust · the answer without this expert + scale · its predictor's."""

    predictor: Lexicon | Booster
    trust: float
    scale: float
    # Those whose words it was trained on.
    languages: frozenset[str]

    def predict(self, inputs: Table | Bags) -> Array:
        if isinstance(self.predictor, Lexicon):
            assert isinstance(inputs, Bags)
            return self.scale * self.predictor.predict(inputs)
        assert not isinstance(inputs, Bags)
        if not inputs.keys() >= set(self.predictor.names.tolist()):
            raise NewsdeskError("another version of newsdesk made the project's model; train again")
        return self.scale * self.predictor.predict(inputs)


@dataclass
class Panel:
    experts: dict[str, Expert] = field(default_factory=dict)
    base: "Panel | None" = None

    def qualified(self, step: str, language: str) -> list[Expert]:
        """The experts that have a say, the base's first."""
        below = self.base.qualified(step, language) if self.base else []
        expert = self.experts.get(step)
        uses_words = step.startswith(("lexicon.", "words."))
        return [*below, expert] if expert and (language in expert.languages or not uses_words) else below

    def reads(self, language: str) -> bool:
        return any(self.qualified(step, language) for step in STEPS if step.startswith("words."))

    def answer(self, question: Question, language: str) -> Array:
        answer = question.fallback
        for expert in self.qualified(question.step, language):
            answer = expert.trust * answer + expert.predict(question.inputs)
        return answer

    def save(self, path: Path) -> None:
        """Write this panel's own experts, not the base's."""
        arrays: dict[str, Array] = {"format": np.array(FORMAT)}
        for step, expert in self.experts.items():
            arrays |= {f"{step}/{name}": values for name, values in vars(expert.predictor).items()}
            arrays[f"{step}/mix"] = np.array([expert.trust, expert.scale])
            arrays[f"{step}/languages"] = np.array(sorted(expert.languages), str)
        with replacing(path) as scratch:
            np.savez_compressed(scratch, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: Path, base: "Panel | None" = None) -> "Panel":
        try:
            with naming_faults(path), path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as stored:
                if sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()) > _MOST_BYTES:
                    raise ValueError("too large")
                if stored["format"] != FORMAT:
                    raise FileError(path, "another version of newsdesk made this model; train again")
                return cls({step: _expert(stored, step) for step in STEPS if f"{step}/mix" in stored}, base)
        except (
            ValueError,
            KeyError,
            TypeError,
            IndexError,
            EOFError,
            MemoryError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            raise FileError(path, "this model is damaged; train again") from error


def _expert(stored: np.lib.npyio.NpzFile, step: str) -> Expert:
    kind = Lexicon if step.startswith("lexicon.") else Booster
    predictor = kind(*(stored[f"{step}/{each.name}"] for each in fields(kind)))
    trust, scale = stored[f"{step}/mix"].tolist()
    columns = 3 if STEPS[step].endswith("role") else 1
    numbers = [values for name, values in vars(predictor).items() if name != "names"]
    if not (predictor.is_sound(columns) and all(np.isfinite(values).all() for values in (*numbers, trust, scale))):
        raise ValueError(step)
    return Expert(predictor, trust, scale, frozenset(stored[f"{step}/languages"].tolist()))
