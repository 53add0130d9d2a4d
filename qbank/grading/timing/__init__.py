"""How the time at which work came in bears on its grade, and other changes to a total."""
