"""Public recordings with their right answers: python -m benchmarks.footage"""
