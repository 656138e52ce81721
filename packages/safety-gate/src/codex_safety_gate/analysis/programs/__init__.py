"""What programs do with their arguments, for those that need code to say it."""
