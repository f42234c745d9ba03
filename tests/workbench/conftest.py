import time
from threading import Thread

import pytest

from scorecard_report.workbench.server import WorkbenchServer


@pytest.fixture
def serve():
    """Run a workbench's server until the test ends."""
    running = []

    def started(bench, ready=True):
        server = WorkbenchServer(bench)
        running.append((server, Thread(target=server.run)))
        running[-1][1].start()
        while ready and not bench.turn:
            time.sleep(0.02)
        return server

    yield started
    for server, thread in running:
        server.stop()
        thread.join()
