"""Serve a workbench on this machine alone, and watch its file meanwhile."""

import socket
import warnings
from secrets import token_urlsafe
from threading import Event, Thread

import uvicorn
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Mount, Route, Router

from scorecard_report.errors import ScorecardError
from scorecard_report.pipeline.opening import one_blas_thread
from scorecard_report.workbench.guard import Guard
from scorecard_report.workbench.routes import Desk
from scorecard_report.workbench.state import Workbench

HOST = "127.0.0.1"
WATCH_SECONDS = 0.4


class WorkbenchServer:
    def __init__(self, bench: Workbench, port: int = 0) -> None:
        self._bench, self._stopped = bench, Event()
        try:
            self._socket = socket.create_server((HOST, port))
        except OSError as error:
            raise ScorecardError(
                f"Port {port} cannot be used ({error.strerror}). Choose another --port, or leave "
                "it out."
            ) from None
        root = f"http://{HOST}:{self._socket.getsockname()[1]}"
        token, once = token_urlsafe(24), token_urlsafe(24)
        self.address = f"{root}/{token}/"
        # Other users can read a browser's command line, so it gets an address that works once.
        self.single_use_address = f"{root}/{once}"
        tokens = {token, once}

        async def enter(request: Request) -> Response:
            tokens.discard(once)
            return RedirectResponse(f"/{token}/")

        routes = [Route(f"/{once}", enter), Mount(f"/{token}", routes=Desk(bench).routes())]
        config = uvicorn.Config(
            Guard(Router(routes), tokens),
            lifespan="off",
            ws="none",
            log_level="error",
            proxy_headers=False,
            server_header=False,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Until `stop`, or an interrupt."""
        with one_blas_thread(), warnings.catch_warnings(), self._socket:
            warnings.filterwarnings("ignore", "No P(DF|MML) was written")  # the page says it
            Thread(target=self._watch, daemon=True).start()
            try:
                self._server.run(sockets=[self._socket])
            finally:
                self._stopped.set()

    def stop(self) -> None:
        self._server.should_exit = True

    def _watch(self) -> None:
        while True:
            with self._bench.working():
                self._bench.catch_up()
            if self._stopped.wait(WATCH_SECONDS):
                return
