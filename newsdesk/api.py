"""The Python API. Use these names from `newsdesk`; the modules that they come from may move."""

from typing import TYPE_CHECKING

from newsdesk.core.broadcast import Broadcast, Kind, Role, Turn, Word
from newsdesk.core.codebook import Codebook
from newsdesk.core.errors import FileError, NewsdeskError, TooFewLabelsError
from newsdesk.core.length import Length
from newsdesk.core.span import Span
from newsdesk.core.suggestion import Suggestion
from newsdesk.core.variables import Unit, Value, Variable
from newsdesk.formats.json.codebook_json import read_codebook
from newsdesk.formats.registry import read_broadcasts, write_broadcast
from newsdesk.formats.source import ReadOptions
from newsdesk.jobs.batch import analyze_files
from newsdesk.models.interface import Model
from newsdesk.models.paper.settings import PaperSettings
from newsdesk.project.project import Project
from newsdesk.project.team.merging import merge
from newsdesk.speech.settings import SpeechSettings
from newsdesk.summary.summary import Cut, Summary
from newsdesk.workflows.analysis.analyze import AnalysisOptions, analyze
from newsdesk.workflows.analysis.route import suggest
from newsdesk.workflows.analysis.saved import saved_summaries, store_digest
from newsdesk.workflows.analysis.summarize import summarize
from newsdesk.workflows.codebook import set_codebook
from newsdesk.workflows.convert import convert
from newsdesk.workflows.export import export
from newsdesk.workflows.feeds.digest import feed_digest
from newsdesk.workflows.feeds.fetching import fetch_feeds, import_feed
from newsdesk.workflows.feeds.following import feeds, remove_feed
from newsdesk.workflows.importing.batch import import_files
from newsdesk.workflows.importing.samples import sample_project
from newsdesk.workflows.learning.evaluate import evaluate, write_report
from newsdesk.workflows.learning.explaining import explain
from newsdesk.workflows.learning.loading import load_model
from newsdesk.workflows.learning.own.feature_table import FeatureTable, features
from newsdesk.workflows.learning.review import send_to_review
from newsdesk.workflows.learning.runs import compare_runs, name_run, return_to_run
from newsdesk.workflows.learning.train import train, train_if_needed
from newsdesk.workflows.people.people import people
from newsdesk.workflows.people.renaming import rename_person
from newsdesk.workflows.search import search
from newsdesk.workflows.statistics.counting import stats
from newsdesk.workflows.statistics.files import write_stats
from newsdesk.workflows.statistics.tidy import turn_table
from newsdesk.workflows.teams import agreement, set_rules

if TYPE_CHECKING:
    from newsdesk.models.own.estimator import Estimator
else:

    def __getattr__(name: str) -> object:
        """`Estimator` brings in the whole default model, which most programs need later or never."""
        if name != "Estimator":
            raise AttributeError(name)
        from newsdesk.models.own.estimator import Estimator

        return Estimator


__all__ = [
    "AnalysisOptions", "Broadcast", "Codebook", "Cut", "Estimator", "FeatureTable", "FileError", "Kind", "Length",
    "Model", "NewsdeskError", "PaperSettings", "Project", "ReadOptions", "Role", "Span", "SpeechSettings", "Suggestion",
    "Summary", "TooFewLabelsError", "Turn", "Unit", "Value", "Variable", "Word", "agreement", "analyze",
    "analyze_files", "compare_runs", "convert", "evaluate", "explain", "export", "features", "feed_digest", "feeds",
    "fetch_feeds", "import_feed", "import_files", "load_model", "merge", "name_run", "people", "read_broadcasts",
    "read_codebook", "remove_feed", "rename_person", "return_to_run", "sample_project", "saved_summaries", "search",
    "send_to_review", "set_codebook", "set_rules", "stats", "store_digest", "suggest", "summarize", "train",
    "train_if_needed", "turn_table", "write_broadcast", "write_report", "write_stats",
]  # fmt: skip
