"""What an exam file says, and the questions that it allows."""
