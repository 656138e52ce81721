"""The guard's subcommands."""
