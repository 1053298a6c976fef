"""The project's files, and how rival versions of them become one."""
