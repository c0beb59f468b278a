import os
import shutil
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

import observer
from observer.cli import main
from observer.evaluation.corpus import Corpus, write_corpus
from observer.perception.networks import Proposals

DATA = Path(os.environ.get("OBSERVER_DATA", Path(__file__).parents[2] / "shared"))
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public corpora and tracker exports, which the project may not redistribute."""
    if not (DATA / "corpora").is_dir():
        pytest.skip("needs the public corpora: set OBSERVER_DATA to the folder that holds corpora/")
    return DATA


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["OBSERVER_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("OBSERVER_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run `observer ...` in an empty folder and return (exit code, standard output, standard error)."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def open_page():
    """Open a file in headless Chromium and return the Playwright page. A script error fails the test."""
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])

        def visit(path, width=1200):
            page = browser.new_page(viewport={"width": width, "height": 900}, offline=True)
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(Path(path).resolve().as_uri())
            return page

        yield visit
        browser.close()
    assert not errors


@pytest.fixture(scope="session")
def write_video():
    def write(path, pictures, fps=10, codec="ffv1", pix_fmt="bgr0", times_ms=None, options=None, tag=None, layout=None):
        """RGB pictures or ready frames as a file, lossless by default. `tag` may change the stream first."""
        with av.open(path, "w", container_options=layout) as container:
            for index, picture in enumerate(pictures):
                frame = picture if isinstance(picture, av.VideoFrame) else av.VideoFrame.from_ndarray(picture)
                if index == 0:
                    shape = {"width": frame.width, "height": frame.height, "pix_fmt": pix_fmt}
                    stream = container.add_stream(codec, fps, options, **shape)
                    if times_ms is not None:
                        stream.cctx.time_base = Fraction(1, 1000)
                    if tag:
                        tag(stream)
                if times_ms is not None:
                    frame.pts, frame.time_base = times_ms[index], Fraction(1, 1000)
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
        return Path(path)

    return write


@pytest.fixture(scope="session")
def discs():
    def draw(time_s=0.0, ground=0, size_px=(320, 180), red=None, blue=(0.8, 0.7), radius=0.05):
        """A red disc that swings on the left and a still blue one, on a grey texture. Places run from 0 to 1."""
        grain = np.random.default_rng(ground).integers(90, 160, (36, 64), np.uint8)
        picture = cv2.cvtColor(cv2.resize(grain, size_px, interpolation=cv2.INTER_CUBIC), cv2.COLOR_GRAY2RGB)
        for place, colour in (red or (0.25 + 0.1 * np.sin(time_s), 0.3), (230, 20, 20)), (blue, (20, 20, 230)):
            centre = np.round(16 * (np.multiply(place, size_px) - 0.5)).astype(int).tolist()
            cv2.circle(picture, centre, round(16 * radius * size_px[0]), colour, -1, cv2.LINE_AA, 4)
        return picture

    return draw


@pytest.fixture(scope="session")
def clip(tmp_path_factory, write_video, discs):
    """Four seconds of the discs at 10 frames a second, with a cut to another ground at 2.3 s."""
    pictures = (discs(tick / 10, ground=int(tick >= 23)) for tick in range(40))
    return write_video(tmp_path_factory.mktemp("clip") / "discs.mkv", pictures)


class ColourFinder:
    """A detector in place of the vision-language model: it boxes the discs, and knows the prompts red and blue."""

    def __call__(self, rgb, prompts):
        boxes, scores, small = [], [], rgb[::4, ::4]
        for colour, channel in ("red", 0), ("blue", 2):
            x, y, width, height = cv2.boundingRect(np.uint8((small[..., channel] > 180) & (small[..., 1] < 70)))
            if width:
                boxes.append(np.divide([x + width / 2, y + height / 2, width, height], small.shape[1::-1] * 2))
                scores.append([0.5 * (prompt == colour) for prompt in prompts])
        return Proposals(np.float32(boxes).reshape(-1, 4), np.float32(scores).reshape(-1, len(prompts)))


@pytest.fixture(scope="session")
def viewer():
    """Make a model that needs no network. Its weights are set here, so no refit of the shipped ones changes a test."""

    def make(weights=None, **settings):
        own = {"perception.detector": {"_target_": ColourFinder}, "perception.prompts": ["red", "blue"]}
        model = observer.load_model(perception="light", motor="base", policy="base").changed(own)
        weights = {"saliency": 0.5, "semantics": 1, "history": 0.5, "centre": 0.5} if weights is None else weights
        weights = dict.fromkeys(model.settings["policy"]["weights"], 0) | weights
        return observer.load_model(model, **{f"policy.weights.{cue}": weights[cue] for cue in weights}, **settings)

    return make


@pytest.fixture(scope="session")
def corpus(tmp_path_factory, write_video, discs, viewer):
    """Five 3 s clips, the last of them in the test split, with the gaze of 24 viewers drawn by the discs."""
    folder, names = tmp_path_factory.mktemp("corpus"), [f"c{number}" for number in range(5)]
    for number, name in enumerate(names):
        pictures = (discs(number + tick / 10, number, blue=(0.55 + 0.08 * number, 0.7)) for tick in range(30))
        write_video(folder / f"{name}.mkv", pictures)
    stimuli = pd.DataFrame({"stimulus": names, "file": [f"{name}.mkv" for name in names], "group": names})
    stimuli = stimuli.assign(width_px=320, height_px=180, fps=10, duration_ms=3000, px_per_deg=16)
    stimuli["split"] = ["train", "train", "train", "dev", "test"]
    people = observer.watch(Corpus(stimuli, root=folder), viewers=24, seed=99, model=viewer())
    write_corpus(Corpus(stimuli, people.fixations.iloc[:, :6]), folder)
    return folder
