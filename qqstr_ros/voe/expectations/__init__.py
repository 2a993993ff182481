"""The five expectations, one to a file."""
