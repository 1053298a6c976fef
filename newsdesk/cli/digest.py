"""`newsdesk digest`."""

from argparse import ArgumentParser, Namespace

from newsdesk.cli.options import Reporter, add_length_option, add_overwrite_option, add_project_argument
from newsdesk.core.feeds import MOST_NEW


def add_arguments(parser: ArgumentParser) -> None:
    add_project_argument(parser)
    saving = "also save it in any format of `summarize`; may be repeated (with none, the script is printed)"
    parser.add_argument("-o", "--output", action="append", default=[], metavar="FILE", help=saving)
    add_length_option(parser, "default: that of the last digest, or a tenth of the running time")
    most = f"the most episodes to take from each feed (default: {MOST_NEW})"
    parser.add_argument("--latest", type=int, default=MOST_NEW, metavar="N", help=most)
    add_overwrite_option(parser)


def run(arguments: Namespace) -> int:
    from newsdesk.summary.export.script import describe, script
    from newsdesk.workflows.feeds.digest import feed_digest

    with Reporter() as reporter:
        report = feed_digest(
            arguments.project,
            arguments.output,
            length=arguments.length,
            latest=arguments.latest,
            overwrite=arguments.overwrite,
            progress=reporter.progress,
            notify=reporter.notify,
        )
        for error in report.faults:
            reporter.notify(f"newsdesk: {error}")
        if not (report.digest or report.faults):
            reporter.notify("Nothing is new, so nothing was written")
    if summary := report.summary:
        print(f"{', '.join(arguments.output)}: {describe(summary)}\n" if arguments.output else script(summary), end="")
    return 0 if not report.faults else 3 if report.digest else 1
