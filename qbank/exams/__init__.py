"""Setting an exam and issuing it: from an exam file and a roster to a frozen record."""
