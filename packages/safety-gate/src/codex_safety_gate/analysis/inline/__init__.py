"""Effects of code that is handed to an interpreter as text."""
