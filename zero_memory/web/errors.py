"""Every error as `{"error": {"code", "message"}}`."""

import json
from collections.abc import Mapping

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from zero_memory.errors import ZeroMemoryError
from zero_memory.formats.edits import ClashError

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
_HTTP_CODES = {404: "not_found", 405: "method_not_allowed"}


class ErrorDetail(BaseModel):
    code: str
    message: str


class ErrorBody(BaseModel):
    error: ErrorDetail


def status_of(error: ZeroMemoryError) -> int:
    return _STATUS.get(error.code, _UNAVAILABLE)


def error_response(
    status: int, code: str, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    body = json.dumps({"error": {"code": code, "message": message}})
    return Response(body, status, headers, "application/json")


def install_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(ZeroMemoryError)
    def ours(_: Request, error: ZeroMemoryError) -> Response:
        return error_response(status_of(error), error.code, str(error))

    @app.exception_handler(ClashError)
    def clash(_: Request, error: ClashError) -> Response:
        details = {"code": error.code, "message": str(error), "version": error.version}
        clashes = [each._asdict() for each in error.clashes]
        body = json.dumps({"error": details | {"clashes": clashes}})
        return Response(body, status_of(error), media_type="application/json")

    @app.exception_handler(RequestValidationError)
    def invalid(_: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):
            return error_response(422, "invalid_input", "Send `Content-Type: application/json`.")
        faults = (
            f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5]
        )
        return error_response(422, "invalid_input", "; ".join(faults))

    @app.exception_handler(HTTPException)
    def routing(_: Request, error: HTTPException) -> Response:
        code = _HTTP_CODES.get(error.status_code, "invalid_input")
        return error_response(
            error.status_code, code, f"{error.detail}. See /openapi.json.", error.headers
        )

    @app.exception_handler(Exception)
    def unexpected(_: Request, error: Exception) -> Response:
        return error_response(500, "internal_error", "The server's output has the details.")
