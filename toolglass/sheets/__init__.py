"""Turning a sheet into a typed table, and querying it."""
