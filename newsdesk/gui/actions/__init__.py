"""The one table of actions, and the keys and menus that it drives."""
