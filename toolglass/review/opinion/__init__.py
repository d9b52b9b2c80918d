"""A model's second opinion on the sentences that the answer check couldn't decide."""
