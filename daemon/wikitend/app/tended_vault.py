"""A workspace together with the queues of its pending work."""

from functools import cached_property
from typing import TYPE_CHECKING

from wikitend.app.workspace import Workspace

if TYPE_CHECKING:
    from wikitend.app.intake import Intake
    from wikitend.app.model_queue import ModelQueue


class TendedVault(Workspace):
    """Whoever works through a vault owns one of these: the daemon, or else a single command.

    Only code that runs the queues, or reports on them, takes it. The queues themselves see a plain
    `Workspace`. They are made on first use, since a search needs neither.
    """

    @cached_property
    def model_queue(self) -> "ModelQueue":
        from wikitend.app.model_queue import ModelQueue

        return ModelQueue(self)

    @cached_property
    def intake(self) -> "Intake":
        from wikitend.app.intake import Intake

        return Intake(self, lambda: self.model_queue)

    def reload(self) -> None:
        super().reload()
        if self.config.editor == "offline":
            self._stop_model_calls()

    def close(self) -> None:
        self._stop_model_calls()
        if "intake" in self.__dict__:
            self.intake.close()
        super().close()

    def _stop_model_calls(self) -> None:
        if "model_queue" in self.__dict__:
            self.model_queue.close()
