"""Open-vocabulary words for what is seen, from a zero-shot detector."""
