"""The window itself: launching it, its bars, banners and sidebar, and the project's commands."""
