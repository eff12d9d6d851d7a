"""Drives the system's service manager, systemd or launchd, for one vault."""

import os
import plistlib
import re
import sys
from abc import ABC, abstractmethod
from pathlib import Path
from string import Template

from wikitend.core import places, system
from wikitend.core.background import Finished, run_program
from wikitend.core.environment import missing_from, variables_to_carry
from wikitend.errors import WikitendError


class Manager(ABC):
    """A service manager. Each subclass writes its kind of definition, and runs its program."""

    program: str

    def __init__(self, root: Path) -> None:
        self.root = root
        readable = "-".join(re.findall("[A-Za-z0-9]+", root.name))[:40].strip("-") or "vault"
        self.name = f"wikitend-{readable}-{places.vault_id(root)}"

    @property
    @abstractmethod
    def file(self) -> Path: ...

    @abstractmethod
    def definition(self) -> bytes: ...

    @abstractmethod
    def check(self) -> None:
        """Raises unless the manager answers."""

    @abstractmethod
    def enable(self) -> None:
        """Takes up the file, for this and every later login."""

    @abstractmethod
    def disable(self) -> None: ...

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def stop(self) -> None: ...

    @abstractmethod
    def running(self) -> bool: ...

    def _command(self, under: str) -> list[str]:
        # -P: a folder named wikitend in the working folder is not imported.
        return [sys.executable, "-P", "-m", "wikitend", "run", "--under", under, str(self.root)]

    def _environment(self) -> dict[str, str]:
        return {"PATH": os.environ.get("PATH", os.defpath), **variables_to_carry()}  # For git.

    def lacks(self) -> list[str]:
        """Lists this shell's gateway, proxy and certificate variables that the service lacks."""
        return missing_from(os.fsdecode(self.file.read_bytes())) if self.file.exists() else []

    def _run(
        self, *arguments: str, check: bool = True, remedy: str = "see `wikitend service logs`"
    ) -> Finished:
        command = [self.program, *arguments]
        try:
            done = run_program(command)
        except OSError as error:
            done = Finished(command, 127, b"", (error.strerror or "").encode())
        if check and done.returncode:
            cause = os.fsdecode(done.stderr).strip().partition("\n")[0].rstrip(".")
            raise WikitendError(f"`{' '.join(command)}` failed ({cause}); {remedy}.")
        return done


class Systemd(Manager):
    program = "systemctl"

    @property
    def file(self) -> Path:
        config = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
        return Path(config, "systemd", "user", f"{self.name}.service")

    def definition(self) -> bytes:
        program, *arguments = self._command("systemd")
        template = Template((places.shipped("systemd") / "wikitend.service").read_text())
        variables = (f"{name}={value}" for name, value in self._environment().items())
        return template.substitute(
            name=self.name,
            description=f"wikitend for {unit_word(str(self.root))}",
            # The colon keeps systemd from expanding a `$` in a path.
            command=" ".join(map(unit_word, [f":{program}", *arguments])),
            environment="\n".join(f"Environment={unit_word(line)}" for line in variables),
        ).encode()

    def check(self) -> None:
        remedy = "log in directly or run `loginctl enable-linger`, or else use `wikitend run`"
        self._run("--user", "daemon-reload", remedy=f"no user manager answers, so {remedy}")

    def enable(self) -> None:
        # By path, since the manager may not share the shell's XDG_CONFIG_HOME.
        self._run("--user", "enable", str(self.file))

    def disable(self) -> None:
        self._run("--user", "disable", self.file.name, check=False)
        self._run("--user", "reset-failed", self.file.name, check=False)

    def start(self) -> None:
        self._run("--user", "start", self.file.name)

    def stop(self) -> None:
        # Also between two restarts, when it is neither running nor stopped.
        self._run("--user", "stop", self.file.name, check=self.running())

    def running(self) -> bool:
        return not self._run("--user", "is-active", self.file.name, check=False).returncode


def unit_word(text: str) -> str:
    """Quotes one word of a unit file, so that systemd reads back exactly `text`."""

    def escaped(special: re.Match[str]) -> str:
        return "".join(f"\\x{byte:02x}" for byte in os.fsencode(special[0]))

    plain = re.sub(r'[\x00-\x1f\x7f"\\\udc80-\udcff]', escaped, text)
    return '"' + plain.replace("%", "%%") + '"'


class Launchd(Manager):
    program = "launchctl"

    @property
    def file(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{self.name}.plist"

    def definition(self) -> bytes:
        agent = plistlib.loads((places.shipped("launchd") / "wikitend.plist").read_bytes())
        agent["Label"] = self.name
        agent["ProgramArguments"] = self._command("launchd")
        agent["EnvironmentVariables"] = self._environment()
        try:
            return plistlib.dumps(agent)
        except ValueError as error:
            raise WikitendError(
                f"launchd cannot name {str(self.root)!r}; rename the folder that holds a control "
                "character."
            ) from error

    def check(self) -> None:
        remedy = "log in at the Mac's own screen, or else use `wikitend run`"
        self._run("print", f"gui/{os.getuid()}", remedy=remedy)

    def enable(self) -> None:
        self._run("enable", self._target)

    def disable(self) -> None:
        """launchd forgets an agent whose file is gone; `launchctl disable` would outlast it."""

    def start(self) -> None:
        if self._describe() is None:
            self._run("bootstrap", f"gui/{os.getuid()}", str(self.file))
        else:
            self._run("kickstart", self._target)

    def stop(self) -> None:
        if self._describe() is not None:
            self._run("bootout", self._target)

    def running(self) -> bool:
        return "state = running" in (self._describe() or "")

    @property
    def _target(self) -> str:
        return f"gui/{os.getuid()}/{self.name}"

    def _describe(self) -> str | None:
        printed = self._run("print", self._target, check=False)
        return None if printed.returncode else os.fsdecode(printed.stdout)


def manager_for(root: Path) -> Manager:
    return Launchd(root) if system.IS_MAC else Systemd(root)
