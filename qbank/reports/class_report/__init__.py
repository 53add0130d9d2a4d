"""How the class did, and what to teach again."""
