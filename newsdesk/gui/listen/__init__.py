"""The Listen tab: play, edit and save a summary."""
