"""What lds-opt raises, and what it warns of."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypedDict


class Diagnostic(TypedDict):
    """One message of the command."""

    severity: Literal["error", "warning", "note"]
    code: str | None
    message: str
    help: str | None
    rendered: str


class Error(Exception):
    """Its text is what the command prints; `diagnostics` has the same as data."""

    def __init__(self, text: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(text)
        self.diagnostics = list(diagnostics)

    @property
    def code(self) -> str | None:
        """The kind of the first error, such as `lds::over-limit`."""
        return next((it["code"] for it in self.diagnostics if it["severity"] == "error"), None)


class InputError(Error, ValueError):
    """The module, a rule file or an option cannot be used."""


class RefusedError(Error):
    """The module was understood, but cannot be rewritten, or fails verification."""


class InternalError(Error):
    """lds-opt crashed, or its process was killed."""


class LdsWarning(UserWarning):
    """A warning of the command."""
