"""Says where an API is served, and how a caller signs in."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from fetchwell.conversion.openapi.constraints import plain
from fetchwell.conversion.openapi.fields import item
from fetchwell.conversion.openapi.specification import Specification
from fetchwell.conversion.openapi.values import Object, as_code, as_list, as_object, as_text, literal
from fetchwell.conversion.writing.urls import absolute
from fetchwell.core.budget import spend

_FLOW_ADDRESSES = {"authorizationUrl": "authorize at", "tokenUrl": "token from", "refreshUrl": "refresh at"}


def servers_of(owner: Object, specification: Specification) -> list[tuple[str, Object]]:
    """Each server's address as code, and its other fields. `owner` is an operation, a path or the root."""
    servers = [as_object(each) for each in as_list(owner.get("servers"))]
    if specification.is_swagger:
        host, path = as_text(owner.get("host")), as_text(owner.get("basePath"))
        schemes = as_list(owner.get("schemes")) or [urlsplit(specification.url).scheme or "https"]
        addresses = [f"{as_text(scheme)}://{host}{path}" for scheme in schemes] if host else [path]
        servers = [{"url": address} for address in addresses]
    found = []
    for server in servers:
        if address := as_text(server.get("url")):
            whole = address if address.startswith("{") else absolute(specification.url, address)
            found.append((as_code(whole or address), server))
    return found


def server_lines(specification: Specification) -> Iterator[str]:
    for address, server in servers_of(specification.root, specification):
        yield item(address, [], as_text(server.get("description")))
        for name, value in as_object(server.get("variables")).items():
            variable = as_object(value)
            facts = [f"{key} {literal(variable[key])}" for key in ("default", "enum") if key in variable]
            yield item(as_code(name), facts, as_text(variable.get("description")), 1)


def security_of(requirements: Any, specification: Specification) -> str:
    """Any one of the requirements will do, and each needs all of its schemes."""
    schemes, alternatives = specification.components("securitySchemes"), []
    for requirement in as_list(requirements):
        needs = []
        for name, scopes in as_object(requirement).items():
            facts = [_kind(specification.resolved(schemes.get(name)))]
            facts += [f"scopes {', '.join(map(as_code, scopes))}"] if as_list(scopes) else []
            needs.append(f"{plain(name)} ({', '.join(filter(None, facts))})".removesuffix(" ()"))
            spend(len(needs[-1]))
        alternatives.append(" and ".join(needs) or "none")
    return "none" if requirements == [] else ", or ".join(alternatives)


def scheme_lines(specification: Specification) -> Iterator[str]:
    for name, value in specification.components("securitySchemes").items():
        scheme = specification.resolved(value)
        facts = [_kind(scheme), plain(scheme.get("bearerFormat")), plain(scheme.get("openIdConnectUrl"))]
        yield item(plain(name), facts, as_text(scheme.get("description")))
        flows = {scheme["flow"]: scheme} if isinstance(scheme.get("flow"), str) else scheme.get("flows")
        for kind, each in as_object(flows).items():
            flow = as_object(each)
            addresses = [
                f"{words} {as_code(flow[key])}" for key, words in _FLOW_ADDRESSES.items() if key in flow
            ]
            yield item(f"Flow {plain(kind)}", addresses, level=1)
            for scope, words in as_object(flow.get("scopes")).items():
                yield item(as_code(scope), [], as_text(words), 2)


def _kind(scheme: Object) -> str:
    if scheme.get("type") == "apiKey":
        return f"a key in the {plain(scheme.get('in'))} {as_code(scheme.get('name'))}"
    if scheme.get("type") in ("http", "basic"):
        return f"HTTP {plain(scheme.get('scheme', 'basic'))}"
    return plain(scheme.get("type"))
