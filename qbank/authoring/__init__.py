"""For those who write questions: a starting point, a preview and a check."""
