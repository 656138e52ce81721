"""The subcommands that both memory packages have."""
