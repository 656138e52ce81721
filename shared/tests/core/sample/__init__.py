"""An integration for the core's tests. The `make_sample` fixture installs copies of it."""
