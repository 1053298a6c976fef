"""JSON: newsdesk's own, and the timed segments of recognisers and podcasts."""
