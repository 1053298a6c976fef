"""`newsdesk feeds`."""

import sys
from argparse import ArgumentParser, Namespace

from newsdesk.cli.options import add_project_argument


def add_arguments(parser: ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument("--remove", metavar="FEED", help="stop following the feed with this id, title or address")


def run(arguments: Namespace) -> None:
    from newsdesk.workflows.feeds.following import feeds, remove_feed

    if arguments.remove is not None:
        print(f"Removed {remove_feed(arguments.project, arguments.remove).title}; its episodes stay")
    elif followed := feeds(arguments.project):
        print(*followed, sep="\n")
    else:
        print("This project follows no feed; `newsdesk import PROJECT FEED-URL` adds one", file=sys.stderr)
