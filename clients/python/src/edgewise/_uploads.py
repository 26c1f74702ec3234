"""The files that go with one request, to whichever node that is sent to."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from edgewise._errors import EdgewiseError
from edgewise._http import Http

Content = Path | bytes


class Uploads:
    """`at_any_node` runs a step at one node after another, until it succeeds."""

    def __init__(self, at_any_node: Callable[[Callable[[Http], str]], str]) -> None:
        self._at_any_node = at_any_node
        self._contents: dict[str, Content] = {}
        self._stored: set[tuple[Http, str]] = set()

    def add(self, content: Content) -> str:
        """Uploads it unless the node has it, and returns its checksum."""
        guess = _sha256(content)
        return self._at_any_node(lambda node: self._store(node, guess, content))

    def bring_to(self, node: Http) -> None:
        for sha256, content in list(self._contents.items()):
            if (node, sha256) not in self._stored:
                self._store(node, sha256, content)

    def _store(self, node: Http, sha256: str, content: Content) -> str:
        try:
            node.json("HEAD", "/v1/objects/" + sha256)
        except EdgewiseError as error:
            if error.status != 404:
                raise
            sha256 = str(node.json("POST", "/v1/objects", body=content)["sha256"])
        self._contents[sha256] = content
        self._stored.add((node, sha256))
        return sha256


def _sha256(content: Content) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    digest = hashlib.sha256()
    with content.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
