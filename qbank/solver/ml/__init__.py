"""The mathematics of machine learning, by topic."""
