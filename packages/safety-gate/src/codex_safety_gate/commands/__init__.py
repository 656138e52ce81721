"""The subcommands of safety-gate."""
