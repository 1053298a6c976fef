"""`newsdesk import`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from newsdesk.cli.options import Reporter, add_project_argument
from newsdesk.cli.reading import add_reading_options, read_options
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.feeds import FIRST_EPISODES, SIZE_LIMIT_MB, is_address
from newsdesk.formats.source import GUESS


def add_arguments(parser: ArgumentParser) -> None:
    add_project_argument(parser)
    inputs = "a recording, a file of turns, a folder of them, or the address of a podcast feed"
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help=inputs)
    parser.add_argument("--annotator", metavar="NAME", help="whose labels these are (default: yours)")
    parser.add_argument("--turns", metavar="FILE", help="the turns of a single recording")
    group = parser.add_argument_group("feeds")
    group.add_argument("--latest", type=int, metavar="N", help=f"how many episodes to take (default: {FIRST_EPISODES})")
    group.add_argument("--size-limit", type=float, metavar="MB", help=f"of one episode (default: {SIZE_LIMIT_MB})")
    group.add_argument(
        "--share-address", action="store_true", help="keep a public feed's address in the project, for colleagues"
    )
    add_reading_options(parser)


def run(arguments: Namespace) -> int:
    addresses = list(filter(is_address, arguments.inputs))
    files = [each for each in arguments.inputs if not is_address(each)]
    if not addresses and (arguments.latest is not None or arguments.size_limit or arguments.share_address):
        raise NewsdeskError(
            "--latest, --size-limit and --share-address are for feeds, which start with http:// or https://"
        )
    if not files and (arguments.turns or arguments.words or read_options(arguments) != GUESS):
        raise NewsdeskError("--turns, --words and the options for reading are for files, and not for feeds")
    outcomes = [_import_files(files, arguments)] if files else []
    outcomes += [_import_feed(address, arguments) for address in addresses]
    return 0 if all(outcomes) else 1


def _import_files(files: list[str], arguments: Namespace) -> bool:
    from newsdesk.workflows.importing.batch import import_files

    with Reporter() as reporter:
        report = import_files(
            arguments.project,
            files,
            annotator=arguments.annotator,
            turns=arguments.turns,
            words=arguments.words,
            options=read_options(arguments),
            progress=reporter.progress,
            notify=reporter.notify,
        )
    return _print(report.imported, report.faults)


def _import_feed(address: str, arguments: Namespace) -> bool:
    from newsdesk.workflows.feeds.fetching import import_feed

    try:
        with Reporter() as reporter:
            report = import_feed(
                arguments.project,
                address,
                latest=FIRST_EPISODES if arguments.latest is None else arguments.latest,
                size_limit=arguments.size_limit,
                share_address=arguments.share_address,
                progress=reporter.progress,
                notify=reporter.notify,
            )
    except NewsdeskError as error:
        return _print((), [error])
    return _print(report.imported, report.faults)


def _print(imported: Sequence[object], faults: Sequence[NewsdeskError]) -> bool:
    """Whether all went well."""
    for error in faults:
        print(f"newsdesk: {error}", file=sys.stderr)
    for entry in imported:
        print(entry)
    return not faults
