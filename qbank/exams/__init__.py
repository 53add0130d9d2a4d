"""The exam file, the roster, the issued record, submissions, marks and their analysis."""
