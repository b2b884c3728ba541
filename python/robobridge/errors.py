class RobobridgeError(Exception):
    """The daemon refused something, or could not be reached. The message says what to do."""


class BadValueError(RobobridgeError, ValueError):
    """An action or a number that cannot be sent. The robots were stopped, and the connection goes on."""
