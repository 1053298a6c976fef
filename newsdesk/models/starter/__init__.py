"""The weights that ship with newsdesk. Users run only `weights`; the other modules build them."""
