"""The workbench's addresses, and what each one does."""

import json
from collections.abc import Awaitable, Callable
from secrets import token_urlsafe
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from scorecard_report.documents.catalogues import in_language_of
from scorecard_report.documents.formatting import count
from scorecard_report.errors import ScorecardError
from scorecard_report.language import translated
from scorecard_report.workbench import pages
from scorecard_report.workbench.column import column_view
from scorecard_report.workbench.moves import MOVES, Asked, Move
from scorecard_report.workbench.state import Deed, Outdated, Workbench, cause_of

Fields = dict[str, str]
_POLICY = (
    "default-src 'none'; script-src 'nonce-{}'; style-src 'unsafe-inline'; font-src data:; "
    "img-src data:; connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'self'"
)


class Desk:
    def __init__(self, bench: Workbench) -> None:
        self.bench = bench

    def routes(self) -> list[Route]:
        posted = {"preview": self.preview, "edit": self.edit, "refresh": self.refresh}
        return [
            Route("/", self.page),
            Route("/status", self.status),
            Route("/pack/{file:path}", self.pack_file),
            *(
                Route(f"/{name}", self._taking(act), methods=["POST"])
                for name, act in posted.items()
            ),
        ]

    def page(self, request: Request) -> Response:
        nonce = token_urlsafe()
        if self.bench.figures:
            with self.bench.working():
                self.bench.catch_up()
                page = pages.draw(self.bench, "page.html.j2", request.query_params, nonce=nonce)
        else:  # the first fit is under way, and the page says so meanwhile
            page = pages.draw(self.bench, "page.html.j2", {}, waiting=True, nonce=nonce)
        return HTMLResponse(page, headers={"Content-Security-Policy": _POLICY.format(nonce)})

    def status(self, request: Request) -> Response:
        words = ""
        if stage := self.bench.stage:
            with in_language_of(pages.settings_shown(self.bench)):
                about = {"stage": translated(stage[0]), "rows": count(stage[1])}
                form = translated("%(stage)s: %(rows)s rows") if stage[1] else "%(stage)s"
                words = form % about
        return JSONResponse({"turn": self.bench.turn, "stage": words})

    def pack_file(self, request: Request) -> Response:
        name, built = request.path_params["file"], self.bench.built
        if not (built and name in built.files and (self.bench.out / name).is_file()):
            return Response(status_code=404)
        return FileResponse(self.bench.out / name)

    def preview(self, query: pages.Query, fields: Fields) -> Response:
        """The bins that a move would give, at once. Nothing is saved."""
        figures, move = self.bench.require(fields.get("revision", "")), _move_named(fields)
        asked = Asked(figures.live, fields)
        if not move.previewed or figures.live.inference or asked.name != query.get("name"):
            return Response(status_code=204)
        book, binned = figures.live.preview(asked.name, move.changes(asked))
        column = column_view(book, binned, asked.name, query.get("find", ""))
        return HTMLResponse(pages.draw(self.bench, "main.html.j2", query, column=column))

    def edit(self, query: pages.Query, fields: Fields) -> Response:
        bench = self.bench
        figures = bench.require(fields.get("revision", ""))
        commands = {"undo": bench.undo, "redo": bench.redo, "build": bench.build}
        if command := commands.get(fields.get("move", "")):
            command()
        else:
            move = _move_named(fields)
            changes = move.changes(Asked(figures.live, fields))
            if move.words:
                bench.edit(changes, Deed(move.words, fields.get("name", "").strip(), move.asks_why))
            else:
                bench.explain(changes)
        return self._parts(query)

    def refresh(self, query: pages.Query, fields: Fields) -> Response:
        if self.bench.figures and fields.get("measure"):
            pages.measure(self.bench.figures, query)
        return self._parts(query)

    def _parts(self, query: pages.Query, status: int = 200, **more: Any) -> Response:
        return HTMLResponse(pages.draw(self.bench, "parts.html.j2", query, **more), status)

    def _taking(
        self, act: Callable[[pages.Query, Fields], Response]
    ) -> Callable[[Request], Awaitable[Response]]:
        def answer(query: pages.Query, fields: Fields) -> Response:
            with self.bench.working():
                try:
                    return act(query, fields)
                except Outdated:
                    return self._parts(query, 409, refusal="", outdated=True)
                except Exception as error:  # or the page would keep a preview that was not saved
                    return self._parts(query, 422, refusal=cause_of(error), outdated=False)

        async def endpoint(request: Request) -> Response:
            fields = _fields_in(await request.body())
            if fields is None:
                return Response(status_code=400)
            return await run_in_threadpool(answer, request.query_params, fields)

        return endpoint


def _fields_in(body: bytes) -> Fields | None:
    try:
        fields = json.loads(body)
        json.dumps(fields, ensure_ascii=False).encode()  # half of a surrogate pair is no text
    except (ValueError, RecursionError):
        return None
    is_form = isinstance(fields, dict) and all(isinstance(x, str) for x in fields.values())
    return fields if is_form else None


def _move_named(fields: Fields) -> Move:
    if fields.get("move") not in MOVES:
        raise ScorecardError("This page is from another release. Reload it.")
    return MOVES[fields["move"]]
