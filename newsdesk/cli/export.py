"""`newsdesk export`."""

import argparse
from pathlib import Path

from newsdesk.cli.options import Reporter, add_overwrite_option, add_project_argument
from newsdesk.formats.registry import WRITABLE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER/")
    parser.add_argument("--annotator", metavar="NAME", help="whose turns and labels (default: the team's)")
    parser.add_argument("--format", type=str.lower, choices=list(WRITABLE), default="json")
    add_overwrite_option(parser)


def run(arguments: argparse.Namespace) -> None:
    from newsdesk.workflows.export import export

    with Reporter() as report:
        paths = export(
            arguments.project,
            arguments.output,
            annotator=arguments.annotator,
            format=arguments.format,
            overwrite=arguments.overwrite,
            progress=report.progress,
            notify=report.notify,
        )
    for path in paths:
        print(path)
