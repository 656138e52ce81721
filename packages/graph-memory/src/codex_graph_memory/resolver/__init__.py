"""Evaluates the expressions of every language, and turns a file's uses into edges."""
