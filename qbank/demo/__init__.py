"""A sample course, and simulated students to sit it."""
