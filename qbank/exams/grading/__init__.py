"""From answer files and decisions to marks, gradebooks and feedback."""
