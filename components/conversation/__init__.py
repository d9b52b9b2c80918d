"""A conversation on a page: its state, transcript, live updates, approvals and history."""
