"""`solve` on a user's own table, and finding the question that fits it."""
