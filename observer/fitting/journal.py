"""Long, repeatable work that can be interrupted: each finished step's result is kept until the whole is done."""

import hashlib
import json
from collections.abc import Callable
from typing import Any

from observer.perception.cache.usage import cache_folder
from observer.results.provenance import build_record
from observer.support.files import written_whole


class Journal:
    """The results of a job's finished steps. A job with the same `identity`, which is plain data, resumes them."""

    def __init__(self, identity: Any) -> None:
        key = hashlib.sha256(json.dumps([build_record(), identity], sort_keys=True, default=repr).encode()).hexdigest()
        self.path = cache_folder() / "journals" / f"{key[:32]}.json"
        try:
            self._results = json.loads(self.path.read_bytes())
        except FileNotFoundError, ValueError:
            self._results = []
        self.resumed_steps, self._next = len(self._results), 0

    def once(self, step: Callable[[], Any]) -> Any:
        """The next step's result, which must be plain data: from the journal if it is there."""
        if self._next == len(self._results):
            self._results.append(json.loads(json.dumps(step())))
            with written_whole(self.path) as partial:
                partial.write_text(json.dumps(self._results), encoding="utf-8")
        self._next += 1
        return self._results[self._next - 1]

    def close(self) -> None:
        self.path.unlink(missing_ok=True)
