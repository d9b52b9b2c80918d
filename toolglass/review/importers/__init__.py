"""Reading saved runs, one format a file."""
