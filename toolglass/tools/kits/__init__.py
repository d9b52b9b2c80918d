"""The tools that come with Toolglass. Every `Tool` in a file here is in the catalogue."""
