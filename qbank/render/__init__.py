"""One document model, written as PDF, HTML, terminal text, DOCX, Moodle XML and QTI."""
