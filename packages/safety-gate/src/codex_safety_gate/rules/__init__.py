"""The rules files: the user's and the project's, on top of the built-in defaults."""
