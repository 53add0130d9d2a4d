"""LaTeX read once into a small tree, and that tree written for each output."""
