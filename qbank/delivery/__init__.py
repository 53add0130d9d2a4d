"""Handing sheets and feedback to students, through Moodle, Canvas or email."""
