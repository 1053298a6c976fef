"""Moved to `newsdesk.formats.json.newsdesk_json`."""

from newsdesk.formats.json.newsdesk_json import VERSION, decode, encode
from newsdesk.formats.paths import absolute_path, relative_path

__all__ = ["VERSION", "absolute_path", "decode", "encode", "relative_path"]
