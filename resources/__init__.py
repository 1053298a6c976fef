"""Files that ship with newsdesk, installed as `newsdesk.resources`."""
