"""Reading a typed answer as its writer meant it, or not at all."""
