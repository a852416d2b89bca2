"""Decides which requests are served at all, and marks every answer as inert."""

import hmac
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zero_memory.model.limits import MIB
from zero_memory.web.errors import error_response

# A record of 1 MiB may take six times that as JSON.
REQUEST_BYTES = 8 * MIB
_COOKIE = "zero_token"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Guard:
    """Any web page can make a browser call loopback, so Host and Origin are checked there too."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        request = Request(scope, receive)
        answer = self._check_place(request) or self._check_token(request) or _check_size(request)
        await (answer or self._app)(scope, receive, send_marked)

    def _check_place(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        try:
            # With a token, the server has other names, and a page that borrows one lacks the token.
            host_is_ours = self._token or is_loopback(urlsplit(f"//{host}").hostname or "")
            origin_is_ours = origin is None or urlsplit(origin).netloc == host
        except ValueError:
            host_is_ours = origin_is_ours = False
        if not host_is_ours:
            return error_response(
                403, "foreign_host", "Call this server as localhost or 127.0.0.1."
            )
        if not origin_is_ours:
            return error_response(
                403, "foreign_origin", "Pages of other sites may not call this server."
            )
        return None

    def _check_token(self, request: Request) -> Response | None:
        if self._token is None:
            return None
        if request.method == "GET" and self._is_token(request.query_params.get("token", "")):
            # A browser gets a cookie for it, so that the token leaves the address bar.
            response = RedirectResponse(str(request.url.remove_query_params("token")), 303)
            response.set_cookie(_COOKIE, self._token, httponly=True, samesite="lax")
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self._is_token(bearer) or self._is_token(request.cookies.get(_COOKIE, "")):
            return None
        message = (
            "Send `Authorization: Bearer TOKEN`, or open the address that `zero serve` printed."
        )
        return error_response(401, "unauthorized", message, {"WWW-Authenticate": "Bearer"})

    def _is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(errors="replace"), (self._token or "").encode())


def _check_size(request: Request) -> Response | None:
    """The server holds a body to its stated length, so nothing need be read to refuse it."""
    if "transfer-encoding" in request.headers:
        return error_response(411, "length_required", "Send the body with a Content-Length.")
    if int(request.headers.get("content-length", 0)) > REQUEST_BYTES:
        return error_response(413, "too_large", f"A request may be {REQUEST_BYTES // MIB} MiB.")
    return None
