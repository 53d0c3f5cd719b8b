"""`newsloom demo`."""

from __future__ import annotations

from contextlib import suppress
from typing import Annotated

import typer

from newsloom.cli.lines import tell
from newsloom.cli.terminal import cannot_listen, stop_on_sigterm


def demo(
    demo_port: Annotated[
        int, typer.Option("--port", metavar="N", min=0, max=65535, help="The port to listen on.")
    ] = 8100,
    later: Annotated[
        bool, typer.Option("--later", help="Serve the next edition, with three more stories and a correction.")
    ] = False,
) -> None:
    """Serve a small invented newspaper to practise on.

    It is served to this machine only, and needs no network. It also shows each alert that is posted to its /webhook.
    See docs/tutorial.md.
    """
    from newsloom.demo.server import DemoServer

    try:
        server = DemoServer(demo_port, is_later=later, on_alert=lambda title: tell(f"an alert arrived: {title}"))
    except OSError as error:
        raise cannot_listen("localhost", demo_port, error) from error
    stop_on_sigterm()
    with server, suppress(KeyboardInterrupt):
        tell(f"the paper is at {server.origin}/ until you press Ctrl+C")
        server.serve_forever()
