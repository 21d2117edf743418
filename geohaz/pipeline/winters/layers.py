"""The layers that one winter has values for, with the edges that fit the model behind its scores."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from geohaz.inputs.score_layouts import EDGE_COLUMNS
from geohaz.layers.layer import Layer
from geohaz.layers.registry import BUILT_IN, DANGER, with_values
from geohaz.pipeline.job.inputs import Inputs
from geohaz.pipeline.job.layers import own_edges, possible_layers
from geohaz.pipeline.store.ledger import Ledger
from geohaz.scheme import DECIMALS, Words

NO_DANGER_NOTE = Words(
    "There is no danger layer, because neither scores nor a wet-type model were given for this winter.",
    "この冬のスコアも湿雪用のモデルも指定されていないため、落雪危険度は表示していません。",
)


def layers_from(inputs: Inputs, variables: Collection[str], *, has_features: bool) -> tuple[Layer, ...]:
    modelled = inputs.models.layers if inputs.models and has_features else ()
    possible = possible_layers(inputs.job).values()
    return with_values((one for one in possible if inputs.forecaster or not one.outlook), variables, modelled)


def with_model_edges(layers: Collection[Layer], inputs: Inputs, scores: Ledger) -> tuple[Layer, ...]:
    """The job's own edges come first, then its model's, then those that came with the scores."""
    matched, given = inputs.job.model.matched_edges, _edges_given_with(scores)

    def fitted(layer: Layer) -> Layer:
        modelled = inputs.models.edges(layer.name, matched=matched) if inputs.models else None
        edges = modelled or (given.get(layer.name) if matched else None)
        if not edges or own_edges(layer.name, inputs.job):
            return layer
        return replace(layer, scheme=replace(layer.scheme, edges=edges))

    return tuple(map(fitted, layers))


def _edges_given_with(scores: Ledger) -> Mapping[str, tuple[float, ...]]:
    """By layer. Where a winter's scores came from several models, the lowest edges hide no danger."""
    given = {}
    for layer in (layer for layer in BUILT_IN.values() if layer.variable in EDGE_COLUMNS):
        names = (layer.variable, *EDGE_COLUMNS[layer.variable])
        if set(names) <= set(scores.names):
            values, *edges = (scores.values[:, scores.names.index(name)] for name in names)
            if (known := ~np.isnan(values)).any():
                lowest = (
                    np.nan_to_num(own[known], nan=usual).min()
                    for own, usual in zip(edges, layer.scheme.edges, strict=True)
                )
                given[layer.name] = tuple(round(float(edge), DECIMALS) for edge in lowest)
    return given


def notes_on(inputs: Inputs, layers: Collection[Layer]) -> tuple[Words, ...]:
    job, names = inputs.job, [layer.name for layer in layers]
    is_missed = DANGER.name in possible_layers(job).keys() - names and BUILT_IN.keys() & names
    notes = [NO_DANGER_NOTE] if is_missed else []
    for name in (name for name in names if not own_edges(name, job)):
        if note := inputs.models and inputs.models.colour_note(name, matched=job.model.matched_edges):
            notes.append(note)
    return tuple(notes)
