"""systemd's notify protocol: readiness and liveness. Without systemd it does nothing."""

import os
import socket
from contextlib import suppress


class Notifier:
    def __init__(self) -> None:
        # Removed, so that git and its filters do not speak for us.
        self._address = os.environ.pop("NOTIFY_SOCKET", "")
        watchdog = os.environ.pop("WATCHDOG_USEC", "")
        # Three pings to each deadline, so that a late one does no harm.
        self.ping_seconds = int(watchdog) / 1e6 / 3 if watchdog.isdecimal() else None

    def send(self, message: str) -> None:
        if not self._address:
            return
        address = "\0" + self._address[1:] if self._address[0] == "@" else self._address
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender, suppress(OSError):
            sender.sendto(message.encode(), socket.MSG_DONTWAIT, address)
