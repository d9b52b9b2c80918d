"""The pieces of the Extract page."""
