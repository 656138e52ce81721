"""What `status` and `doctor` find out."""
