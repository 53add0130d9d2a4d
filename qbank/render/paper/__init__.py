"""What an exam paper says, whichever way it is printed."""
