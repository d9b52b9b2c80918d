"""Choosing and building agents."""
