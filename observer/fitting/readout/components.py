"""The read-out learns on the features' leading principal components: with few scenes, the rest only overfit."""

from collections.abc import Sequence

import numpy as np

from observer.fitting.readout.examples import Example, Keyframe

REGION_COMPONENTS, PATCH_COMPONENTS = 64, 96


class Components:
    """A projection on principal components, half whitened so that the strong ones are learned first."""

    def __init__(self, rows: np.ndarray, count: int) -> None:
        rows = rows.astype(np.float32)
        variances, axes = np.linalg.eigh(np.cov(rows.T))
        deviations = np.sqrt(np.maximum(variances[::-1][:count], 1e-6))
        self.mean = rows.mean(0)
        self.matrix = (axes[:, ::-1][:, :count] / np.sqrt(deviations * deviations.mean())).astype(np.float32)

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return (features - self.mean) @ self.matrix


class Reduction:
    def __init__(self, examples: Sequence[Example], rng: np.random.Generator) -> None:
        some = [examples[index].keyframe for index in rng.integers(len(examples), size=400)]
        features = [rng.choice(one.features[one.boxes[:, 2] > 0], 50) for one in some]
        self.layers = {"region": Components(np.concatenate(features), REGION_COMPONENTS)}
        if patches := [rng.choice(np.concatenate(one.patches), 50) for one in some if one.patches is not None]:
            self.layers["patch"] = self.layers["under"] = Components(np.concatenate(patches), PATCH_COMPONENTS)

    def applied(self, examples: Sequence[Example]) -> list[Example]:
        keyframes = {id(example.keyframe): example.keyframe for example in examples}
        reduced = {key: self._keyframe(whole) for key, whole in keyframes.items()}
        return [example._replace(keyframe=reduced[id(example.keyframe)]) for example in examples]

    def _keyframe(self, whole: Keyframe) -> Keyframe:
        patches = None if whole.patches is None else self.layers["patch"](whole.patches)
        return whole._replace(features=self.layers["region"](whole.features), patches=patches)

    def folded(self, weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Layers on the components, rewritten as layers on the features themselves."""
        whole = dict(weights)
        for layer, components in self.layers.items():
            whole[f"{layer}.weight"] = components.matrix @ weights[f"{layer}.weight"]
            whole[f"{layer}.bias"] = weights[f"{layer}.bias"] - components.mean @ whole[f"{layer}.weight"]
        return {name: np.ascontiguousarray(values, np.float32) for name, values in whole.items()}
