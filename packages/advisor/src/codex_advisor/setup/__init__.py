"""Changes to what the user has set up: settings, AGENTS.md, the plugin and the package."""
