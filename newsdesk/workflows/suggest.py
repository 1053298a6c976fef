"""Going: see `workflows.analysis`."""

from newsdesk.workflows.analysis.model_choice import suggest_for
from newsdesk.workflows.analysis.route import split_at_stories, suggest
from newsdesk.workflows.learning.loading import load_model

__all__ = ["load_model", "split_at_stories", "suggest", "suggest_for"]
