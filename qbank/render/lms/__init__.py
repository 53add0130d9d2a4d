"""Questions for Moodle and Canvas, marked there by the same rules as far as they can be."""
