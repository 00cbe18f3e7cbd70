"""One `kgalign align`, from the checks that cost nothing to the closing summary."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from kgalign.errors import InputError
from kgalign.progress import Progress
from kgalign.settings import Settings
from kgalign.training.seeds import IriPair, resolve
from kgalign_adapters.link_files import read_links
from kgalign_adapters.rdf.files import graph_files
from kgalign_adapters.runs import Run, layout, tables
from kgalign_adapters.runs.decisions import Verdicts, oriented, read_decisions, write_decisions
from kgalign_adapters.runs.request import describe_request
from kgalign_adapters.runs.saving import staged, write_run
from kgalign_adapters.runs.workspace import DiskCheckpoints, Workspace, check_folder, workspace
from kgalign_adapters.sparql.client import is_endpoint
from kgalign_adapters.writing import STANDARD_OUTPUT, check_target, write_links
from kgalign_adapters.writing.link_set import LinkSet
from kgalign_cli import console
from kgalign_cli.reading import ReadingOptions, read_sides
from kgalign_cli.summary import summarise


@dataclass(frozen=True, kw_only=True)
class Job:
    sources: tuple[str, str]
    options: ReadingOptions
    settings: Settings
    seeds: Path | None
    config: Path | None
    previous: Path | None
    output: str | None
    folder: Path | None
    overwrite: bool
    seconds: dict[str, float] = field(default_factory=dict)

    def run(self) -> None:
        self._check_paths()
        seeds = self._read_seeds()
        previous = Run(self.previous) if self.previous else None
        with workspace(self.folder) as space, _resuming_advice(space):
            with console.progress_display() as progress:
                self._make(space, seeds, previous, progress)
            run = Run(space.folder)
            links = run.reviewed().links()
            write_links(links, space.folder / layout.LINKS)
            if self.output:
                write_links(links, self.output)
        summarise(run, notes=LinkSet.of(links).notes, output=self.output)

    def _check_paths(self) -> None:
        added = [value.partition("=")[2] for value in self.options.add or () if value.lower().startswith("kg")]
        paths = [Path(source) for source in (*self.sources, *added) if not is_endpoint(source)]
        inputs = [*graph_files(paths), *filter(None, (self.seeds, self.config))]
        outputs = [self.folder / name for name in layout.RESULTS] if self.folder else []
        if self.folder:
            check_folder(self.folder, overwrite=self.overwrite)
        if self.output and self.output != STANDARD_OUTPUT:
            self._check_output(Path(self.output))
            outputs.append(Path(self.output))
        for output in outputs:
            if output.exists() and any(each.exists() and output.samefile(each) for each in inputs):
                raise InputError(f"{output} is an input, and kgalign will not overwrite it. Write somewhere else.")

    def _check_output(self, output: Path) -> None:
        in_new_folder = self.folder and not self.folder.exists() and output.resolve().parent == self.folder.resolve()
        check_target(self.folder.parent / output.name if self.folder and in_new_folder else output)
        for folder in filter(None, (self.folder, self.previous)):
            own = {*layout.RESULTS, layout.DECISIONS} - ({layout.LINKS} if folder is self.folder else set())
            if output.resolve().parent == folder.resolve() and output.name in own:
                raise InputError(f"{output} belongs to the run in {folder}. Give -o another name.")

    def _read_seeds(self) -> list[IriPair] | None:
        if self.seeds is None:
            return None
        if not (seeds := read_links(self.seeds)):
            raise InputError(f"The seed file {self.seeds} holds no links. Leave --seeds out to align without any.")
        return seeds

    def _make(self, space: Workspace, seeds: list[IriPair] | None, previous: Run | None, progress: Progress) -> None:
        """Put the alignment in the run folder, unless it is there already."""
        with self._timed("reading"):
            readings = read_sides(self.sources, self.options, progress)
            left, right = (reading.alignable() for reading in readings)
            for reading in readings:
                for warning in reading.warnings:
                    console.say(f"{reading.graph.source}: {warning}", style="yellow")
            bad_lines = [line for reading in readings for line in reading.bad_lines]
            resolve(left, right, seeds, ())  # unusable seeds fail here, before torch is loaded
            carried = oriented(previous.decisions() if previous else [], left, right)
            forbidden = Verdicts.of(carried).rejected
            request = describe_request(left, right, self.settings, seeds, forbidden)
        if not space.begin(request, overwrite=self.overwrite):
            console.say(f"{space.folder} already holds this very run, so nothing is computed again.")
            return

        from kgalign.pipeline import align

        checkpoints = DiskCheckpoints(space.unfinished)
        alignment = align(
            left,
            right,
            seeds=seeds,
            forbidden=forbidden,
            settings=self.settings,
            progress=progress,
            checkpoints=checkpoints,
        )
        if checkpoints.resumed:
            console.say("Training carried on from the interrupted run's checkpoints.")
        alignment = replace(alignment, seconds={**self.seconds, **alignment.seconds})
        own = read_decisions(space.folder)
        decisions = [*(each for each in carried if each not in own), *own]
        with staged(space.folder) as draft:
            write_run(alignment, draft, decisions, request)
            if bad_lines:
                tables.write_table(draft / layout.BAD_LINES, tables.bad_line_rows(bad_lines))
            if decisions != own:
                write_decisions(space.folder, decisions)
        space.finish()

    @contextmanager
    def _timed(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] = time.perf_counter() - start


@contextmanager
def _resuming_advice(space: Workspace) -> Iterator[None]:
    advice = f"The same command with --run {space.folder} carries on."
    try:
        yield
    except KeyboardInterrupt:
        console.say(f"Interrupted. {advice}" if space.resumable else "Interrupted.")
        raise
    except OSError as error:
        if space.resumable:
            error.add_note(advice)
        raise
