"""The panel that shows one step, the memory or the tools."""
