"""The job's choices, as the writers want them: which layers, in what colours, with what words."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from geohaz.errors import InputError
from geohaz.inputs.score_layouts import EDGE_COLUMNS
from geohaz.pipeline.job.inputs import Inputs
from geohaz.pipeline.job.settings import Job
from geohaz.pipeline.store.ledger import SCORE, SCORE_DRY, Ledger
from geohaz.products.content import Presentation
from geohaz.scheme import DANGER, DANGER_DRY, DECIMALS, SNOW_LOAD, Layer, Scheme, Words, outlook_layer
from geohaz.spatial.region import RegionSettings

OUTLOOK_PERCENTILES = (50, 90)
GIVEN_VARIABLES = {DANGER.name: SCORE, DANGER_DRY.name: SCORE_DRY, SNOW_LOAD.name: "swe"}
NO_DANGER_NOTE = Words(
    "There is no danger layer, because neither scores nor a wet-type model were given for this winter.",
    "この冬のスコアも湿雪用のモデルも指定されていないため、落雪危険度は表示していません。",
)


def layers_from(
    inputs: Inputs, variables: Collection[str], given_edges: Mapping[str, tuple[float, ...]] | None = None
) -> tuple[Layer, ...]:
    """The layers that a winter with these variables can have. `given_edges` came with its scores."""
    has_features = not all(name.startswith(SCORE) for name in variables)
    modelled = inputs.models.layers if inputs.models and has_features else ()
    layers = [
        styled(layer, inputs, (given_edges or {}).get(layer.name))
        for layer in (DANGER, SNOW_LOAD, DANGER_DRY)
        if layer.name in modelled or GIVEN_VARIABLES[layer.name] in variables
    ]
    if inputs.forecaster and "swe" in variables:
        scheme, leads = styled(SNOW_LOAD, inputs).scheme, sorted(set(inputs.job.outlook.leads))
        layers += [outlook_layer(lead, case, scheme) for lead in leads for case in OUTLOOK_PERCENTILES]
    return tuple(layers)


def edges_given_with(scores: Ledger) -> dict[str, tuple[float, ...]]:
    """By layer. Where a winter's scores came from several models, the lowest edges hide no danger."""
    given = {}
    for layer in (DANGER, DANGER_DRY):
        role = GIVEN_VARIABLES[layer.name]
        if {role, *EDGE_COLUMNS[role]} <= set(scores.names):
            values, *edges = (
                scores.values[:, scores.names.index(name)] for name in (role, *EDGE_COLUMNS[role])
            )
            if (known := ~np.isnan(values)).any():
                lowest = (
                    np.nan_to_num(own[known], nan=usual).min()
                    for own, usual in zip(edges, layer.scheme.edges, strict=True)
                )
                given[layer.name] = tuple(round(float(edge), DECIMALS) for edge in lowest)
    return given


def styled(layer: Layer, inputs: Inputs, given_edges: tuple[float, ...] | None = None) -> Layer:
    """The layer under the job's own scheme, or else with the edges that fit the model behind its scores."""
    if scheme := own_scheme(layer, inputs.job):
        return replace(layer, scheme=scheme)
    matched = inputs.job.model.matched_edges
    edges = (inputs.models and inputs.models.edges(layer.name, matched=matched)) or (matched and given_edges)
    return replace(layer, scheme=replace(layer.scheme, edges=edges)) if edges else layer


def own_scheme(layer: Layer, job: Job) -> Scheme | None:
    own = {str(name): scheme for name, scheme in job.schemes.items()}.get(layer.name)
    if own is None:
        return None
    if not layer.units and not 0 <= own.edges[0] <= own.edges[-1] < 1:
        raise InputError(f"edges under [schemes.{layer.name}] must lie from 0 to under 1, as scores do.")
    count, usual = len(own.edges) + 1, layer.scheme
    ranges = [f"≤ {edge:g}" for edge in own.edges] + [f"> {own.edges[-1]:g}"]
    plain = usual.labels if count == len(usual.labels) else tuple(map(Words, ranges, ranges))
    english = own.labels or own.labels_ja or [label.en for label in plain]
    japanese = own.labels_ja or own.labels or [label.ja for label in plain]
    colours = own.colours or _spread(usual.colours, count)
    return Scheme(own.edges, colours, tuple(map(Words, english, japanese)))


def _spread(colours: tuple[str, ...], count: int) -> tuple[str, ...]:
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]).T
    places = np.linspace(0, len(colours) - 1, count)
    mixed = np.array([np.interp(places, range(len(colours)), channel) for channel in channels]).T
    return tuple(f"#{colour.round().astype('uint8').tobytes().hex()}" for colour in mixed)


def presentation_of(job: Job, time_zone: str, notes: tuple[Words, ...] = ()) -> Presentation:
    site, usual = job.site, Presentation().title
    own_note = Words(site.note or site.note_ja or "", site.note_ja or site.note or "")
    return Presentation(
        title=Words(site.title or site.title_ja or usual.en, site.title_ja or site.title or usual.ja),
        language=site.language,
        credits=site.credits,
        base_tiles=site.base_tiles,
        time_zone=time_zone,
        stale_after_days=job.monitoring.stale_after_days,
        simplify_m=job.municipalities.simplify_m,
        notes=(own_note, *notes) if own_note.en else notes,
    )


def notes_on(inputs: Inputs, layers: Collection[Layer]) -> tuple[Words, ...]:
    notes = [] if any(layer.name == DANGER.name for layer in layers) else [NO_DANGER_NOTE]
    for name in (layer.name for layer in layers if layer.name not in inputs.job.schemes):
        if note := inputs.models and inputs.models.colour_note(name, matched=inputs.job.model.matched_edges):
            notes.append(note)
    return tuple(notes)


def region_settings(job: Job) -> RegionSettings:
    grid, areas = job.grid, job.municipalities
    return RegionSettings(
        crs=grid.crs,
        cell_m=grid.cell_m,
        cell_deg=grid.cell_deg,
        method=grid.method,
        reach_m=1000 * grid.reach_km,
        elevation=grid.elevation if grid.use_height else None,
        snap_m=areas.snap_m,
        excluded_ids=areas.exclude_stations,
        excluded_above_m=areas.exclude_above_m,
    )
