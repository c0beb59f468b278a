"""`observer fetch`: a public corpus from its publisher."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from observer.commands.wrapper import Result, command
from observer.config.commands import Fetch
from observer.evaluation.corpus import Corpus, write_corpus
from observer.evaluation.io.public import PUBLICATIONS
from observer.evaluation.io.public.download import Publication, download
from observer.support.progress import progress
from observer.support.schema import one_of


@dataclass(frozen=True)
class Fetched(Result[Fetch]):
    corpus: Corpus
    publication: Publication
    address: str

    def summary(self) -> str:
        fixations, about = self.corpus.fixations, self.publication
        assert fixations is not None
        return (
            f"{about.name}: {len(self.corpus.stimuli):,} stimuli, {fixations.viewer.nunique()} viewers, "
            f"{len(fixations):,} fixations; every hash matches.\nTerms: {about.terms}\nCite: {about.citation}\n"
            f"Corpus: {self.corpus.root} (SOURCE.md says what the conversion changed)"
        )

    def write(self, folder: Path) -> dict[str, Any]:
        about, manifest = self.publication, self.publication.manifest()
        with progress("Downloading", len(manifest)) as advance:
            download(
                self.address, [(row.path, folder / row.file, row.sha256) for row in manifest.itertuples()], advance
            )
        write_corpus(self.corpus, folder)
        (folder / "SOURCE.md").write_text(
            f"# {about.name}\n\nFrom GitHub `{about.repository}`, commit `{about.commit}`.\n\n"
            f"- **Cite:** {about.citation}\n- **Terms:** {about.terms}\n- **Changes:** {about.changes}\n",
            encoding="utf-8",
        )
        hashes = dict(zip(manifest.stimulus, manifest.sha256, strict=True))
        return {"config": {"repository": about.repository, "commit": about.commit}, "stimulus_sha256": hashes}


@command(Fetch)
def fetch(settings: Fetch, name: str) -> Fetched:
    """Download, check and convert a corpus. Nothing is written unless every file is the published one."""
    about = PUBLICATIONS[one_of("the corpus", str(name).lower(), PUBLICATIONS)]
    address = str(settings.source or about.address)
    # The table comes first, so that a fault in it costs no wait. It is not kept: it may name the viewers.
    with TemporaryDirectory() as folder:
        download(address, [(about.table, table := Path(folder, Path(about.table).name), about.table_sha256)])
        corpus = about.convert(table, about.manifest())
    return Fetched(settings, replace(corpus, root=Path(str(settings.out))), about, address)
