"""What students handed in, and whose it is."""
