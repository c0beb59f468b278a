"""`observer fetch`: a public corpus from its publisher."""

from dataclasses import dataclass, replace
from pathlib import Path

from observer.checks import one_of
from observer.evaluation.corpus import Corpus, write_corpus
from observer.evaluation.public import PUBLICATIONS
from observer.evaluation.public.download import Publication, download
from observer.outputs import check_out, result_folder
from observer.progress import progress


@dataclass(frozen=True)
class Fetched:
    corpus: Corpus
    publication: Publication

    def summary(self) -> str:
        fixations, about = self.corpus.fixations, self.publication
        assert fixations is not None
        return (
            f"{about.name}: {len(self.corpus.stimuli):,} stimuli, {fixations.viewer.nunique()} viewers, "
            f"{len(fixations):,} fixations; every hash matches.\nTerms: {about.terms}\nCite: {about.citation}\n"
            f"Corpus: {self.corpus.root} (SOURCE.md says what the conversion changed)"
        )


def fetch(
    name: str, out: str | Path = "data/<name>", overwrite: bool = False, source: str | Path | None = None
) -> Fetched:
    """Download, check and convert a corpus. Nothing is written unless every file is the published one."""
    about = PUBLICATIONS[one_of("the corpus", str(name).lower(), PUBLICATIONS)]
    out = Path(str(out).replace("<name>", about.name))
    check_out(out, overwrite, source)
    manifest, address = about.manifest(), str(source or about.address)
    run = {"paths": [about.name], "config": {"repository": about.repository, "commit": about.commit}}
    with result_folder(out, overwrite, "fetch", run) as folder, progress("Downloading", len(manifest) + 1) as advance:
        # The table comes first, so that a fault in it costs no wait. It is not kept: it may name the viewers.
        download(address, [(about.table, table := folder / Path(about.table).name, about.table_sha256)], advance)
        corpus = about.convert(table, manifest)
        table.unlink()
        download(address, [(row.path, folder / row.file, row.sha256) for row in manifest.itertuples()], advance)
        write_corpus(corpus, folder)
        (folder / "SOURCE.md").write_text(
            f"# {about.name}\n\nFrom GitHub `{about.repository}`, commit `{about.commit}`.\n\n"
            f"- **Cite:** {about.citation}\n- **Terms:** {about.terms}\n- **Changes:** {about.changes}\n",
            encoding="utf-8",
        )
    return Fetched(replace(corpus, root=out), about)
