"""What a podcast publishes: its feed, and the chapters and transcripts that the feed links."""
