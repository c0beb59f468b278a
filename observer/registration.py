"""Register the environment with Gymnasium, without making every other use of the package pay to import it."""

import sys
from typing import Any


def register() -> None:
    if "gymnasium" in sys.modules:
        entries = {"entry_point": "observer.environments:single", "vector_entry_point": "observer.environments:vector"}
        sys.modules["gymnasium"].register("Viewing-v0", **entries)
    else:
        sys.meta_path.insert(0, _AfterGymnasium())


class _AfterGymnasium:
    """`make("observer:...")` counts on importing this package, which does nothing if it was imported first."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name != "gymnasium":
            return None
        found = (finder.find_spec(name, path, target) for finder in sys.meta_path if finder is not self)
        if spec := next(filter(None, found), None):
            loader: Any = spec.loader
            execute = loader.exec_module

            def then_register(module: Any) -> None:
                del loader.exec_module  # a loader may serve other modules too
                execute(module)
                register()

            loader.exec_module = then_register
        return spec
