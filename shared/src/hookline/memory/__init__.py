"""The memory engine: capture, storage and recall for the packages that declare a `Profile`."""
