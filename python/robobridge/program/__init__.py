"""What a robot's program imports. `robot` and `thymio` also run in the sandbox, over another `host`."""
