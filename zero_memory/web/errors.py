"""Every error as `{"error": {"code", "message"}}`, or for a browser as a page."""

import json
from collections.abc import Mapping

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from zero_memory.errors import ZeroMemoryError
from zero_memory.formats.edits import ClashError
from zero_memory.web.pages.templating import page

_STATUS = {
    "invalid_input": 422,
    "not_found": 404,
    "ambiguous_id": 409,
    "conflict": 409,
    "no_proof": 409,
    "unreadable": 409,
    "too_large": 413,
    "team_not_set": 409,
}
_UNAVAILABLE = 503
_API_PATHS = ("/api/", "/regression-memory")
_HTTP_CODES = {404: "not_found", 405: "method_not_allowed"}


class ErrorDetail(BaseModel):
    code: str
    message: str


class ErrorBody(BaseModel):
    error: ErrorDetail


def wants_page(request: Request) -> bool:
    wants_html = request.method == "GET" and "text/html" in request.headers.get("accept", "")
    return wants_html and not request.url.path.startswith(_API_PATHS)


def error_response(
    status: int, code: str, message: str, headers: Mapping[str, str] | None = None, **more: object
) -> Response:
    body = json.dumps({"error": {"code": code, "message": message, **more}})
    return Response(body, status, headers, "application/json")


def install_error_handlers(app: FastAPI) -> None:
    def answer(request: Request, status: int, code: str, message: str) -> Response:
        if wants_page(request):
            return page("error", app.state.memory, status, message=message)
        return error_response(status, code, message)

    @app.exception_handler(ZeroMemoryError)
    def ours(request: Request, error: ZeroMemoryError) -> Response:
        return answer(request, _STATUS.get(error.code, _UNAVAILABLE), error.code, str(error))

    @app.exception_handler(ClashError)
    def clash(_: Request, error: ClashError) -> Response:
        clashes = [each._asdict() for each in error.clashes]
        return error_response(409, error.code, str(error), version=error.version, clashes=clashes)

    @app.exception_handler(RequestValidationError)
    def invalid(request: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):
            return error_response(422, "invalid_input", "Send `Content-Type: application/json`.")
        faults = (
            f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5]
        )
        return answer(request, 422, "invalid_input", "; ".join(faults))

    @app.exception_handler(HTTPException)
    def routing(request: Request, error: HTTPException) -> Response:
        status = error.status_code
        code = _HTTP_CODES.get(status, "invalid_input")
        if wants_page(request):
            return answer(request, status, code, "There is no page at this address.")
        return error_response(status, code, f"{error.detail}. See /openapi.json.", error.headers)

    @app.exception_handler(Exception)
    def unexpected(request: Request, _: Exception) -> Response:
        return answer(request, 500, "internal_error", "The server's output has the details.")
