"""Value types to messages and back, exactly: the graph gives the same tracks as the library."""
