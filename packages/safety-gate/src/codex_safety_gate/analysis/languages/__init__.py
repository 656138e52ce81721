"""The effects of code in languages other than the shell's."""
