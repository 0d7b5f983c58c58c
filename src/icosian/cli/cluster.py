"""`--scheduler`: connecting to a Dask cluster."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Option

from icosian.core.errors import InputError

if TYPE_CHECKING:
    from concurrent.futures import Executor

CONNECT_TIMEOUT = 5  # seconds

Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Send the jobs to this Dask scheduler, as tcp://HOST:PORT."),
]


@contextmanager
def executor_at(address: str | None) -> Iterator["Executor | None"]:
    if address is None:
        yield None
        return
    from icosian.cli.solving import warn

    if not address.strip():
        raise InputError("the address after --scheduler is empty")
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs one more package: pip install 'icosian[dask]'"
        ) from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # We report its failures.
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        if not client.nthreads():
            warn([f"the scheduler at {address} has no workers yet, so the jobs will wait"])
        yield client.get_executor(pure=False)
