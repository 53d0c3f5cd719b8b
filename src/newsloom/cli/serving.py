"""`newsloom serve`."""

from __future__ import annotations

import socket
from contextlib import ExitStack
from datetime import timedelta
from importlib.util import find_spec
from typing import Annotated

import typer

from newsloom.cli.lines import tell
from newsloom.cli.terminal import CheckDays, Db, Delay, ModelFolder, cannot_listen, log_as_json
from newsloom.defaults import CHECK_DAYS, DB, DELAY_SECONDS, SITES_AT_ONCE, TURN_SECONDS
from newsloom.errors import InputError, MissingExtraError
from newsloom.messages import Message


def serve(
    db: Db = DB,
    port: Annotated[
        int,
        typer.Option(
            envvar="NEWSLOOM_PORT", metavar="N", min=0, max=65535, help="The port to listen on; 0 takes a free one."
        ),
    ] = 8000,
    host: Annotated[
        str, typer.Option("--host", envvar="NEWSLOOM_HOST", metavar="ADDRESS", help="The network address to listen on.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(
            "--token",
            envvar="NEWSLOOM_TOKEN",
            metavar="SECRET",
            help="The secret that callers must give. It is required unless --host is a loopback address.",
        ),
    ] = None,
    delay: Delay = DELAY_SECONDS,
    check_days: CheckDays = CHECK_DAYS,
    models: ModelFolder = None,
    allow_private: Annotated[
        bool, typer.Option("--allow-private", help="Let callers name URLs in your own network.")
    ] = False,
    no_worker: Annotated[bool, typer.Option("--no-worker", help="Leave the collecting to other workers.")] = False,
) -> None:
    """Start the web console, the HTTP API and a worker.

    --delay applies to the sites that are added through the server. See docs/server.md.
    """
    if not all(map(find_spec, ("fastapi", "fastapi_offline", "uvicorn", "jinja2", "python_multipart"))):
        raise MissingExtraError.for_extra("server", Message("this starts the server"))
    from newsloom.crawl.options import CrawlOptions
    from newsloom.models import Models
    from newsloom.server import run_server
    from newsloom.server.gate import is_loopback
    from newsloom.server.service import Service
    from newsloom.store import Store
    from newsloom.worker import worker_in_thread
    from newsloom.worker.metrics import Metrics

    token = (token or "").strip() or None
    if token is None and not is_loopback(host):
        raise InputError("listening on {host} needs a token; set NEWSLOOM_TOKEN to a long secret", host=host)
    options = CrawlOptions(delay, check_every=timedelta(check_days), models=models, max_seconds=TURN_SECONDS)
    Models.found_in(models)
    log_as_json()
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(host.strip("[]"), port))
        store = stack.enter_context(Store(db, create=True))
        service = Service(store, Metrics(store), delay, token, allow_private, models)
        if not no_worker:
            stack.enter_context(worker_in_thread(db, options, SITES_AT_ONCE, service.metrics))
        shown = f"[{host.strip('[]')}]" if ":" in host else host
        tell(f"the console is at http://{shown}:{listener.getsockname()[1]}/")
        run_server(service, listener)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise cannot_listen(host, port, error) from error
    # Inherited by each connection. Without it, a response's body waits for the acknowledgement of its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
