"""The answer check: whether each claim in an answer is supported by the results. It uses no model."""
