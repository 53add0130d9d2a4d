"""What the marks say about the class and the paper. Nothing here changes a mark."""
