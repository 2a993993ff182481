"""Results out: tables, events, annotated video, report."""
