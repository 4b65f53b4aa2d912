"""The web pages. They hold no data, so they need no key: all that they show comes from the API."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles

open_router = APIRouter(include_in_schema=False)

_FILES = StaticFiles(directory=Path(__file__).parents[1] / "web")
_POLICY = [
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect")),
    *(f"{directive} 'none'" for directive in ("base-uri", "form-action", "frame-ancestors", "trusted-types")),
    "require-trusted-types-for 'script'",  # The browser then refuses to parse any string as markup.
]
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",  # Revalidated, so that an upgrade never mixes old modules with new.
}


@open_router.get("/")
async def search_page(request: Request) -> Response:
    return await web_file("index.html", request)


@open_router.get("/ops")
async def dashboard(request: Request) -> Response:
    return await web_file("ops.html", request)


@open_router.get("/web/{path:path}")
async def web_file(path: str, request: Request) -> Response:
    response = await _FILES.get_response(path, request.scope)
    response.headers.update(_HEADERS)
    return response
