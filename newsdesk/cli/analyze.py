"""`newsdesk analyze`."""

from argparse import ArgumentParser, Namespace

from newsdesk.cli.options import Reporter, add_summary_options, route_options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", required=True, metavar="OUT.json|FOLDER/", help="a folder gets <input stem>.json"
    )
    add_summary_options(parser)
    parser.add_argument(
        "--beside-reference", action="store_true", help="also recognise turns that have text, and keep both"
    )
    where = parser.add_argument_group("many files, or a folder of them").add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, metavar="N", help="files at once (default: one a core, within memory)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="hand the files to the Dask cluster there")


def run(arguments: Namespace) -> int:
    from newsdesk.jobs.batch import analyze_files
    from newsdesk.workflows.analysis.analyze import AnalysisOptions

    shared = route_options(arguments, beside_reference=arguments.beside_reference)
    options = AnalysisOptions(marked=arguments.marked, **shared)
    with Reporter() as reporter:
        outcome = analyze_files(
            arguments.inputs,
            arguments.output,
            options,
            overwrite=arguments.overwrite,
            jobs=arguments.jobs,
            scheduler=arguments.scheduler,
            progress=reporter.progress,
            notify=reporter.notify,
        )
    for path in outcome.written:
        print(path)
    for error in outcome.faults:
        reporter.notify(f"newsdesk: {error}")
    return 1 if outcome.faults else 0
