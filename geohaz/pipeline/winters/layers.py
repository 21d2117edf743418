"""The layers that one winter has values for, and the notes that go with them."""

from collections.abc import Collection

from geohaz.layers.layer import Layer
from geohaz.layers.registry import BUILT_IN, DANGER, with_values
from geohaz.pipeline.job.inputs import Inputs
from geohaz.pipeline.job.layers import own_edges, possible_layers
from geohaz.scheme import Words

NO_DANGER_NOTE = Words(
    "There is no danger layer, because neither scores nor a wet-type model were given for this winter.",
    "この冬のスコアも湿雪用のモデルも指定されていないため、落雪危険度は表示していません。",
)


def layers_from(inputs: Inputs, variables: Collection[str], *, has_features: bool) -> tuple[Layer, ...]:
    modelled = inputs.models.layers if inputs.models and has_features else ()
    possible = possible_layers(inputs.job).values()
    return with_values((one for one in possible if inputs.forecaster or not one.outlook), variables, modelled)


def notes_on(inputs: Inputs, layers: Collection[Layer]) -> tuple[Words, ...]:
    job, names = inputs.job, [layer.name for layer in layers]
    is_missed = DANGER.name in possible_layers(job).keys() - names and BUILT_IN.keys() & names
    notes = [NO_DANGER_NOTE] if is_missed else []
    for name in (name for name in names if not own_edges(name, job)):
        if note := inputs.models and inputs.models.colour_note(name, matched=job.model.matched_edges):
            notes.append(note)
    return tuple(notes)
