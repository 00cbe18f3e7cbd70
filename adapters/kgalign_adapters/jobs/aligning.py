"""One `kgalign align` or `dedupe`, from the checks that cost nothing to the report."""

import errno
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgalign.clusters.given import given
from kgalign.clusters.numbering import Numbering
from kgalign.clusters.result import Result
from kgalign.errors import InputError
from kgalign.graph import Graph
from kgalign.known import IriPair, resolve
from kgalign.progress import Progress
from kgalign.settings import Settings
from kgalign_adapters import run_layout
from kgalign_adapters.jobs.outputs import check_outputs, is_own_links
from kgalign_adapters.jobs.reading import ReadingOptions, has_table, read_sides, side_paths
from kgalign_adapters.pages.reports import pictured_pairs, write_report
from kgalign_adapters.read.link_files import KnownPairs, read_pairs
from kgalign_adapters.read.rdf.lines import BadLine
from kgalign_adapters.read.streams import digest
from kgalign_adapters.runs import AnyRun, changes, read_run, tables
from kgalign_adapters.runs.decisions import (
    Decision,
    Verdicts,
    combined,
    decided,
    oriented,
    read_decisions,
    unknown_pairs,
    write_decisions,
)
from kgalign_adapters.runs.output import remember_output
from kgalign_adapters.runs.request import describe_request
from kgalign_adapters.runs.saving import staged, write_link_files, write_manifest, write_run
from kgalign_adapters.runs.thumbnails import PictureLog, write_thumbnails
from kgalign_adapters.runs.workspace import DiskCheckpoints, Request, Workspace, check_folder, workspace
from kgalign_adapters.write.protection import inputs_of
from kgalign_adapters.write.results import write_alignment

if TYPE_CHECKING:
    from kgalign.numerics.spreading import Spread

_log = logging.getLogger(__name__)

_THUMBNAIL_SHARE = 0.02
"""The share of a run's time that may go into shrinking large pictures, beyond those that the report shows."""


@dataclass(frozen=True)
class _Inputs:
    """What was read. `carried` are the decisions of the `previous` run."""

    graphs: Sequence[Graph]
    bad_lines: Sequence[BadLine]
    warnings: Sequence[str]
    seeds: KnownPairs
    previous: AnyRun | None
    carried: list[Decision]
    request: Request


@dataclass(frozen=True, kw_only=True)
class Job:
    """The fields are the command's options. `folder` is its `--run`, and `seconds` gets the time of each stage."""

    sources: Sequence[str]
    options: ReadingOptions
    settings: Settings
    seeds: Path | None
    config: Path | None
    previous: Path | None
    output: str | None
    folder: Path | None
    overwrite: bool
    ray: str | None
    seconds: dict[str, float] = field(default_factory=dict)

    def run(self, display: Callable[[], AbstractContextManager[Progress]]) -> tuple[AnyRun, list[str]]:
        """The finished run, and notes on its links. `display` is open while there is progress to show."""
        previous = read_run(self.previous) if self.previous else None
        carried = previous.decisions() if previous else []
        self._check_files(previous)
        with workspace(self.folder) as space, _resuming_advice(space), self._ray() as spread:
            own = read_decisions(space.folder)
            with display() as progress:
                inputs = self._read(previous, carried, progress)
                if space.begin(inputs.request, overwrite=self.overwrite):
                    decisions = combined(inputs.carried, oriented(own, *inputs.graphs))
                    self._make(space, inputs, decisions, progress, spread)
                else:
                    _log.info("%s already holds this very run, so nothing is computed again.", space.folder)
            run = read_run(space.folder)
            reviewed = run.reviewed()
            notes = write_link_files(reviewed, run.folder)
            try:
                if self.output is not None and not is_own_links(self.output, run.folder):
                    notes = write_alignment(reviewed, self.output, accepted=run.accepted())
                    remember_output(run, self.output)
            finally:
                self._report(run)  # last, as it tells whether that file is up to date
        return run, notes

    def _check_files(self, previous: AnyRun | None) -> None:
        if previous and previous.has_clusters and len(self.sources) == 2:
            raise InputError(
                f"{previous.folder} holds clusters, from which a run on two graphs cannot start. To keep its "
                f"decisions, pass --seeds {previous.folder / run_layout.DECISIONS} in place of --previous."
            )
        sides = side_paths(self.sources, self.options)
        graphs = [path for paths in sides for path in paths]
        if self.folder:
            check_folder(self.folder, overwrite=self.overwrite)
        earlier = inputs_of(previous.proposed.graphs) if previous else {}
        check_outputs(self.output, self.folder, graphs=graphs, others=earlier | self._other_files())
        if self.seeds and not any(map(has_table, sides)):  # a table's ids can be told only once it is read
            read_pairs(self.seeds)

    def _other_files(self) -> dict[str, str]:
        """The inputs besides the graphs."""
        return {str(path.resolve()): digest(path) for path in (self.seeds, self.config) if path and path.is_file()}

    def _ray(self) -> AbstractContextManager["Spread | None"]:
        if self.ray is None:
            return nullcontext()
        from kgalign_adapters.cluster import ray_cluster

        return ray_cluster(self.ray, self.settings.device)

    def _read_seeds(self, graphs: Sequence[Graph]) -> KnownPairs:
        """Unusable seeds fail here, before torch is loaded."""
        if self.seeds is None:
            return KnownPairs([], [])
        known = read_pairs(self.seeds, *graphs)
        if not known.same and not known.different:
            raise InputError(f"The seed file {self.seeds} holds no links. Leave --seeds out to align without any.")
        if len(graphs) == 2:
            resolve(graphs[0], graphs[1], known.same, ())
        else:
            given(Numbering(graphs), known.same, (), None)
        return known

    def _read(self, previous: AnyRun | None, carried: list[Decision], progress: Progress) -> _Inputs:
        with self._timed("reading"):
            readings = read_sides(self.sources, self.options, progress)
            graphs = [reading.alignable() for reading in readings]
            graphs[0] = replace(graphs[0], files={**graphs[0].files, **self._other_files()})
            seeds = self._read_seeds(graphs)
            warnings = [f"{reading.graph.source}: {warning}" for reading in readings for warning in reading.warnings]
            if unknown := unknown_pairs(graphs, seeds.different):
                warnings.append(
                    f"{self.seeds}: {len(unknown):,} of {len(seeds.different):,} rejected pairs name an unknown "
                    f"entity, and rule nothing out ({' and '.join(unknown[0])})."
                )
            for warning in warnings:
                _log.warning(warning)
            carried = oriented(carried, *graphs)
            request = describe_request(graphs, self.settings, seeds, carried, previous)
        bad_lines = [line for reading in readings for line in reading.bad_lines]
        return _Inputs(graphs, bad_lines, warnings, seeds, previous, carried, request)

    def _make(
        self, space: Workspace, inputs: _Inputs, decisions: list[Decision], progress: Progress, spread: "Spread | None"
    ) -> None:
        """Align, and put the result in the run folder."""
        pictures = [PictureLog(graph) for graph in inputs.graphs]
        alignment = self._align(space, inputs, decisions, pictures, progress, spread)
        facts: dict[str, Any] = {
            "date": time.strftime("%Y-%m-%d %H:%M %Z"),
            "options": self._options_given(),
            "warnings": inputs.warnings,
            "request": inputs.request,
            "decisions_used": len(decisions),
            "decided": [decision[:2] for decision in decisions],
        }
        with staged(space.folder) as draft:
            if inputs.previous:
                changed = changes.compare(decided(alignment, decisions), inputs.previous.reviewed())
                tables.write_table(draft / run_layout.CHANGES, changes.change_rows(changed))
                facts["changes"] = changes.count(changed)
            if inputs.bad_lines:
                tables.write_table(draft / run_layout.BAD_LINES, tables.bad_line_rows(inputs.bad_lines))
            with self._timed("thumbnails"):
                wanted, shown = pictured_pairs(alignment)
                budget = _THUMBNAIL_SHARE * sum(self.seconds.values())
                write_thumbnails(draft / run_layout.THUMBNAILS, pictures, wanted, at_least=shown, seconds=budget)
            write_run(replace(alignment, seconds=self.seconds), draft, decisions, facts)
            if inputs.carried:
                write_decisions(space.folder, decisions)
        space.finish()

    def _options_given(self) -> dict[str, str]:
        """What the settings do not tell. `add` is left out, as the address of an endpoint may hold a password."""
        defaults = asdict(ReadingOptions())
        reading = {name: value for name, value in asdict(self.options).items() if value != defaults[name]}
        typed = {"seeds": self.seeds, "previous": self.previous, **reading, "add": None}
        return {
            name: ", ".join(value) if isinstance(value, list) else str(value)
            for name, value in typed.items()
            if value not in (None, [])
        }

    def _align(
        self,
        space: Workspace,
        inputs: _Inputs,
        decisions: list[Decision],
        pictures: list[PictureLog],
        progress: Progress,
        spread: "Spread | None",
    ) -> Result:
        with self._timed("loading torch"):
            from kgalign.clusters.pipeline import align_all, dedupe
            from kgalign.pipeline import align

        def context() -> bytes:
            """A download that failed before may succeed now, and the model that was saved would not fit."""
            return b"".join([ascii(decisions).encode(), *(log.digest.digest() for log in pictures)])

        graphs, checkpoints = [log.graph for log in pictures], DiskCheckpoints(space.unfinished, context)
        options: dict[str, Any] = {
            **_known(inputs, decisions),
            "previous": inputs.previous.as_start() if inputs.previous else None,
            "settings": self.settings,
            "progress": progress,
            "checkpoints": checkpoints,
            "map": spread,
        }
        result: Result
        if len(graphs) == 2:
            result = align(*graphs, **options)
        else:
            result = dedupe(*graphs, **options) if len(graphs) == 1 else align_all(graphs, **options)
        if checkpoints.resumed:
            _log.info("Training carried on from the interrupted run's checkpoints.")
        self.seconds.update(result.seconds)
        return result

    def _report(self, run: AnyRun) -> None:
        with self._timed("report"):
            write_report(run)
        run.manifest["seconds"].setdefault("report", self.seconds["report"])
        write_manifest(run.folder, run.manifest)

    @contextmanager
    def _timed(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] = time.perf_counter() - start


def _known(inputs: _Inputs, decisions: list[Decision]) -> dict[str, list[IriPair]]:
    """The seeds and forbidden pairs. A decision outranks the seed file."""
    graphs = inputs.graphs
    verdicts = Verdicts.of(decisions, one_to_one=len(graphs) == 2)
    accepted = set(map(frozenset, verdicts.accepted))
    denied = [pair for pair in inputs.seeds.different if frozenset(pair) not in accepted]
    if len(graphs) == 2:
        seeds = verdicts.seeds(inputs.seeds.same, *graphs)
    else:
        seeds = [*verdicts.accepted.difference(unknown_pairs(graphs, verdicts.accepted)), *inputs.seeds.same]
    return {"seeds": seeds, "forbidden": [*verdicts.rejected, *denied]}


@contextmanager
def _resuming_advice(space: Workspace) -> Iterator[None]:
    advice = f"The same command with --run {space.folder} carries on."
    try:
        yield
    except KeyboardInterrupt:
        _log.info(f"Interrupted. {advice}" if space.resumable else "Interrupted.")
        raise
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        message = f"Cannot write the run to {space.folder}: {error.strerror}."
        raise InputError(f"{message} {advice}" if space.resumable else message) from error
