"""`newsdesk train`."""

import argparse
from typing import TYPE_CHECKING

from newsdesk.cli.options import Reporter, add_model_option, add_project_argument
from newsdesk.core.broadcast import Kind
from newsdesk.core.errors import NewsdeskError
from newsdesk.models.paper.settings import PaperSettings, add_paper_options, paper_settings
from newsdesk.models.registry import DEFAULT_MODEL, MODELS
from newsdesk.text.english import plural

if TYPE_CHECKING:
    from newsdesk.project.store.runs import Run

_SCORE_NAMES = {
    "summary_score": "summary score",
    "soundbite_f1": "soundbite F1",
    "role_accuracy": "role accuracy",
    "boundary_f1": "story-boundary F1",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument(
        "--from-scratch",
        action=argparse.BooleanOptionalAction,
        help="train without the starter models (default: as the project's settings say, at first no)",
    )
    add_model_option(parser, "default: paper if any of its options is given, or else default")
    parser.add_argument("--name", default="", help="what to call the run, as in `evaluate --compare`")
    add_paper_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from newsdesk.evaluation.scoring.scores import HEADLINES
    from newsdesk.project.project import Project
    from newsdesk.workflows.learning.train import train

    project = Project.open(arguments.project)
    with Reporter() as report:
        result = train(
            project,
            model=_chosen_model(arguments),
            from_scratch=arguments.from_scratch,
            paper=paper_settings(arguments, project.settings.paper),
            name=arguments.name,
            progress=report.progress,
            notify=report.notify,
        )
    basis = "from scratch" if result.from_scratch else "adapting the starter models"
    called = f"{result.name} ({result.title})" if result.title else result.name
    print(f"Run {called}: the {result.model} model, {basis}, on {plural(result.counts['broadcasts'], 'broadcast')}")
    for key, wording in _SCORE_NAMES.items():
        print(f"  held-out {wording:<18}{_score(result, key, HEADLINES[key][0])}")
    for name, found in result.codes.items():
        beside = f"majority {found.baseline:.3f}; {plural(found.labels, 'label')}"
        print(f"  held-out accuracy of {name} {found.accuracy:.3f}  ({beside})")
    print("Now in use." if result.accepted else "Kept, but not in use.")


def _score(result: "Run", key: str, kind: Kind) -> str:
    if key in result.scores_from_scratch:
        parts = [f"{result.scores_from_scratch[key]:.3f} from scratch"]
    else:
        parts = [f"{result.scores[key]:.3f}" if key in result.scores else f"none: {result.why_unscored(key, kind)}"]
    if key in result.scores_before and key in result.scores:
        parts.append(f"(before: {result.scores_before[key]:.3f})")
    if key in result.differences:
        parts.append(str(result.differences[key]))
    return "  ".join(parts)


def _chosen_model(arguments: argparse.Namespace) -> str:
    """The one named, or else the one whose options were given."""
    named: str | None = arguments.model
    if all(getattr(arguments, option) is None for option in PaperSettings.__struct_fields__):
        return named or DEFAULT_MODEL
    takers = [spec.name for spec in MODELS.values() if spec.options_type is PaperSettings]
    if named and named not in takers:
        raise NewsdeskError(f"the papers' options do not apply to --model {named}")
    return named or takers[0]
