# For the user to start by name, so it takes no room in the model's list of skills.
policy:
  allow_implicit_invocation: false
