"""The answer check: whether each claim in an answer stands in the results. No model takes part."""
