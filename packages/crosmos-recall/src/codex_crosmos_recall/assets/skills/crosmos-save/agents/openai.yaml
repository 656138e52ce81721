# Started by name only. The SessionStart hook tells the model how to save, since the best way
# depends on what else is installed.
policy:
  allow_implicit_invocation: false
