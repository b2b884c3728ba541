class RobobridgeError(Exception):
    """The daemon refused something, or could not be reached. The message says what to do."""
