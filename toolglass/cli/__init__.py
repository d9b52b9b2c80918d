"""The command line. Results go to stdout, and the rest to stderr."""
