"""Text for a terminal, which is all that the commands need of our private parts."""
