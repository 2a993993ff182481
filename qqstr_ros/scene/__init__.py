"""Value types, geometry, parameters and errors that every stage shares."""
