"""Steps real and simulated robots in a robobridge arena. Units are centimetres, seconds and degrees."""

from .client import Connection, connect
from .daemon import Daemon, start
from .errors import BadValueError, RobobridgeError
from .replies import Body, Message, Observation, Sensors

__all__ = [
    "BadValueError",
    "Body",
    "Connection",
    "Daemon",
    "Message",
    "Observation",
    "RobobridgeError",
    "Sensors",
    "connect",
    "start",
]
