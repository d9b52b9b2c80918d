"""The tools that visitors make."""
