"""`newsdesk agreement`."""

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

import msgspec

from newsdesk.cli.options import Reporter, add_project_argument
from newsdesk.core.errors import FileError
from newsdesk.text.english import plural

if TYPE_CHECKING:
    from newsdesk.workflows.teams import TeamReport

MOST_CONFUSIONS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument("--set-aside", action="store_true", help="count only the broadcasts drawn for double coding")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> None:
    from newsdesk.workflows.teams import agreement

    with Reporter() as reporter:
        report = agreement(arguments.project, set_aside=arguments.set_aside, progress=reporter.progress)
    if arguments.set_aside and not report.set_aside:
        raise FileError(arguments.project, "no broadcast is set aside; `newsdesk team --double-code` draws some")
    if not (any(each.units for each in report.codes.values()) or report.conflicts):
        known, where = ", ".join(report.annotators) or "nobody", " that is set aside" if arguments.set_aside else ""
        raise FileError(
            arguments.project, f"no turn{where} has been reviewed by two annotators (it has work by {known})"
        )
    unsettled = sum(each.agreed is None for each in report.disagreements)
    if arguments.json:
        fields = msgspec.structs.asdict(report) | {"disagreements": len(report.disagreements), "unsettled": unsettled}
        del fields["clashes"], fields["variables"]
        print(msgspec.json.encode(fields).decode())
        return
    print(*_tables(report), sep="\n\n")
    tied = sum(each.is_tied for each in report.disagreements)
    print(
        f"\n{plural(len(report.disagreements), 'disagreement')}, {unsettled} not yet adjudicated, {tied} of those tied"
    )
    for line in filter(None, (report.double_coding(), *report.conflicts_left())):
        print(line)


def _tables(report: "TeamReport") -> Iterator[str]:
    from newsdesk.evaluation.tables import ResultTable, Row
    from newsdesk.workflows.teams import FIGURE_HEADINGS, figures, heading

    for title, group in report.groups().items():
        rows: list[Row] = [figures(report.variables[name], each) for name, each in group.codes.items() if each.units]
        if rows:
            yield ResultTable("", title, FIGURE_HEADINGS, rows, group.by_turn()).as_text()
    rows = [
        (heading(variable), " / ".join(map(variable.wording, each.values)), each.units)
        for name, variable in report.variables.items()
        if not variable.is_flag
        for each in report.codes[name].confusions[:MOST_CONFUSIONS]
    ]
    if rows:
        yield ResultTable("", "Most often confused", ("Variable", "Values", "Times"), rows).as_text()
