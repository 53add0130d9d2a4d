"""From files to submissions."""
