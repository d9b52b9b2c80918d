"""The formats in which a model can be asked: Chat Completions and Responses."""
