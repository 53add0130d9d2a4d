"""From submissions to students."""
