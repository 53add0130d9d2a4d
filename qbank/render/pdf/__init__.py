"""PDFs, typeset by Typst."""
