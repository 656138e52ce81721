"""PowerShell, cmd and zsh, read into the same effects as Bash. A plain call imports none."""
