"""Maps the HTTP library's exceptions to our errors, in one place."""

from __future__ import annotations

import ssl

import httpcore2
import httpx2

from fetchwell.core.errors import FetchwellError
from fetchwell.net.guard import Route

NETWORK_FAILURES = (
    httpcore2.NetworkError,
    httpcore2.ProtocolError,
    httpcore2.ProxyError,
    httpcore2.TimeoutException,
    httpx2.DecodingError,
)


def explain(failure: Exception, route: Route, *, quotes_server: bool = True) -> FetchwellError:
    where = route.url.authority + (" through the proxy" if route.proxy else "")
    cause = _root_cause(failure)
    detail = str(cause)[:200] or type(cause).__name__
    if isinstance(failure, httpcore2.ProtocolError) and not quotes_server:
        detail = "The server sent no valid HTTP."
    if isinstance(cause, ssl.SSLError) and isinstance(failure, httpcore2.ConnectError):
        is_about_trust = isinstance(cause, ssl.SSLCertVerificationError)
        return FetchwellError(
            "tls",
            f"The TLS handshake with {where} failed:",
            "If a company's CA signed the certificate, add it to the OS trust store or SSL_CERT_FILE."
            if is_about_trust
            else "The server may not speak TLS on this port. If so, try the URL with http:// in place of https://.",
            quote=detail,
        )
    if isinstance(failure, httpx2.DecodingError):
        problem = "The body is not compressed as its Content-Encoding says:"
        return FetchwellError(
            "unreadable", problem, "The server is at fault; try another source.", quote=detail
        )
    opening = isinstance(failure, httpcore2.ConnectError | httpcore2.ProxyError | httpcore2.ConnectTimeout)
    return FetchwellError(
        "connect",
        f"The connection to {where} {'could not be made' if opening else 'broke before a response came'}:",
        "Check the proxy, and that it may reach this host."
        if route.proxy
        else "Check the URL, or try later.",
        quote=detail,
    )


def _root_cause(error: BaseException) -> BaseException:
    """The libraries wrap the operating system's message in several layers with none of their own."""
    while not isinstance(error, ssl.SSLError):
        wrapped = [argument for argument in error.args if isinstance(argument, BaseException)]
        inner = wrapped[0] if wrapped else error.__cause__
        if isinstance(inner, BaseExceptionGroup):
            inner = inner.exceptions[0]
        if inner is None:
            break
        error = inner
    return error
