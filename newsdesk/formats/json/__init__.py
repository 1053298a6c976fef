"""JSON: newsdesk's own, Label Studio's, and the timed segments of recognisers and podcasts."""
