"""One student's answers in a web page, a Word file or a PDF."""
