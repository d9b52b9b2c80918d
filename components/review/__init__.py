"""The Review page, and replays."""
