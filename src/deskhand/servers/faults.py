"""The answer to a request that failed in the server itself, outside any tool."""

import sys
import traceback
from contextlib import suppress

from deskhand.model.errors import Code, DeskhandError, brief
from deskhand.tools.tool import Result


def report_fault(error: Exception) -> Result:
    """Print the traceback, and return the failure for the client. The tool may have run by then."""
    with suppress(OSError):  # stderr may be a file on a full disk
        traceback.print_exception(error, file=sys.stderr)
    hint = "Look at the window to see what happened, and report this fault."
    return Result.failure(DeskhandError(Code.INTERNAL, f"Deskhand failed: {brief(error, 200)}.", hint, True))
