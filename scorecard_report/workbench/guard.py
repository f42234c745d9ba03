"""Let in only this user's browser, from the workbench's own pages."""

import re
from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST_BYTES = 1_000_000
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")  # a tunnel may change the port
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",  # the address holds the token
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "SAMEORIGIN",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    """The token is the first part of every path. A cookie would reach every port of the host."""

    def __init__(self, app: ASGIApp, tokens: set[str]) -> None:
        self._app, self._tokens = app, tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope)
        await (PlainTextResponse(refusal, 403) if refusal else self._app)(
            scope, receive, with_headers
        )

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host, given = headers.get("host", ""), scope["path"].split("/")[1:2]
        if not _LOOPBACK.fullmatch(host):
            return "The workbench answers only at 127.0.0.1 or localhost."
        if not any(compare_digest(x.encode(), y.encode()) for x in given for y in self._tokens):
            return "Open the whole address that `scorecard-report edit` printed."
        reads = scope["method"] in ("GET", "HEAD")
        if headers.get("origin", f"http://{host}" if reads else "") != f"http://{host}":
            return "The workbench takes requests only from its own pages."
        size = headers.get("content-length", "")
        if not (reads or (size.isdecimal() and int(size) <= MAX_REQUEST_BYTES)):
            return "The request is over the limit of 1 MB."
        return None
