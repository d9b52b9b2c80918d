"""Visitors' documents: their passages, and searching them by words and by meaning."""
