"""`newsdesk agreement`."""

import argparse

import msgspec

from newsdesk.cli.options import Reporter, add_project_argument
from newsdesk.core.errors import FileError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> None:
    from newsdesk.workflows.teams import agreement

    with Reporter() as reporter:
        report = agreement(arguments.project, progress=reporter.progress)
    if not (report.summary.compared or report.roles.compared or report.stories.compared or report.conflicts):
        known = ", ".join(report.annotators) or "nobody"
        raise FileError(arguments.project, f"no turn has been reviewed by two annotators (it has work by {known})")
    unsettled = sum(each.agreed is None for each in report.disagreements)
    if arguments.json:
        counts = {"disagreements": len(report.disagreements), "unsettled": unsettled}
        print(msgspec.json.encode(msgspec.structs.asdict(report) | counts).decode())
        return
    rows = [("Annotators", *report.HEADINGS), *((name, *scores.figures()) for name, scores in report.rows())]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    print(f"\n{len(report.disagreements)} disagreements, {unsettled} not yet adjudicated, {report.ties} of those tied")
    for conflict in report.conflicts:
        print(conflict)
