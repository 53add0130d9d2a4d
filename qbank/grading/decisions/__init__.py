"""What people have decided, and the files in which they say so."""
