"""Typed values: fields, and numbers and dates as people write them."""
