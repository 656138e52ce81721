"""Works out what a call would do. Nothing here decides whether it may, or runs it."""
