"""Judging a run: the answer check, comparisons, reports, sharing and replays."""
