"""The marking desk: the review queue as a web page, served locally or packed into one file."""
