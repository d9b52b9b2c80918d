"""Publishing an agent for guests, and looking after its links."""
