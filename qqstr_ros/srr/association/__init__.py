"""Says which track each detection is of."""
