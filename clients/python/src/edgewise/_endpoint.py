"""Where a node is, and how to be known to it."""

import ipaddress
import os
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from edgewise._errors import EdgewiseError

DEFAULT_URL = "http://127.0.0.1:7700"


@dataclass(frozen=True)
class Endpoint:
    tls: bool
    host: str
    port: int
    token: str = field(repr=False)
    ca_file: str | None

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https' if self.tls else 'http'}://{host}:{self.port}"


def find(
    urls: str | None, token: str | None, ca_file: str | os.PathLike[str] | None
) -> list[Endpoint]:
    """Fills in what is not given from the variables, and then as for a node on this machine."""
    typed = (urls or os.environ.get("EDGEWISE_URL") or DEFAULT_URL).split(",")
    return list(dict.fromkeys(_at(url.strip(), token, ca_file) for url in typed))


def _at(url: str, token: str | None, ca_file: str | os.PathLike[str] | None) -> Endpoint:
    parts = urlsplit(url if "://" in url else "//" + url)
    if not parts.hostname or parts.scheme not in ("", "http", "https") or parts.path.strip("/"):
        raise ValueError(f"{url!r} is not a node's address; write it like {DEFAULT_URL}")
    is_local = _is_loopback(parts.hostname)
    # Off loopback nodes use TLS, and a token must not be sent in the clear by default.
    tls = parts.scheme == "https" or not (parts.scheme or is_local)
    token = token or os.environ.get("EDGEWISE_TOKEN")
    # The local token is an admin's, and a mistyped address must not carry it off the machine.
    if not token and not is_local:
        raise EdgewiseError(f"set EDGEWISE_TOKEN to a token of the node at {url}")
    return Endpoint(
        tls,
        parts.hostname,
        parts.port or (443 if tls else 80),
        (token or _local_token()).strip(),
        os.fspath(ca_file) if ca_file else os.environ.get("EDGEWISE_CA_FILE") or None,
    )


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _local_token() -> str:
    file = Path(os.environ.get("EDGEWISE_HOME") or Path.home() / ".edgewise") / "token"
    try:
        return file.read_text(encoding="utf-8")
    except FileNotFoundError:
        raise EdgewiseError(
            f"there is no token in {file}; start a node with 'edgewise node', or set EDGEWISE_TOKEN"
        ) from None
