"""Exact mathematics by topic. It knows no questions."""
