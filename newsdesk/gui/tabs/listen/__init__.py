"""The Listen tab: playing, editing and saving a summary."""
