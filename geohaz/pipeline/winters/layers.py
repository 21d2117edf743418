"""The layers that one winter has values for, and the notes that go with them."""

from collections.abc import Collection

from geohaz.errors import InputError
from geohaz.layers.layer import Layer
from geohaz.layers.registry import BUILT_IN, DANGER
from geohaz.pipeline.job.inputs import Inputs
from geohaz.pipeline.job.layers import layers_with_values, own_edges, possible_layers
from geohaz.pipeline.sources.intake import Intake
from geohaz.scheme import Words

NO_DANGER_NOTE = Words(
    "There is no danger layer, because neither scores nor a wet-type model were given for this winter.",
    "この冬のスコアも湿雪用のモデルも指定されていないため、落雪危険度は表示していません。",
)


def layers_from(inputs: Inputs, variables: Collection[str], *, has_features: bool) -> tuple[Layer, ...]:
    models = inputs.models if has_features else None
    return layers_with_values(inputs.job, variables, models, has_forecaster=bool(inputs.forecaster))


def refuse_layers_without_values(intake: Intake) -> None:
    """A layer that the job asks for by name is never left out silently."""
    inputs, job = intake.inputs, intake.inputs.job
    stored = {
        name for winter in intake.store.summaries.values() for one in winter.values() for name in one.names
    }
    shown = {layer.name for layer in layers_from(inputs, stored, has_features=bool(job.snowpack.path))}
    for name, layer in possible_layers(job).items():
        if name not in shown and name in job.layers and (job.layers[name].enabled or layer.kind == "value"):
            lacking = "a forecaster under [outlook]" if layer.outlook else f"'{layer.variable}' in its inputs"
            raise InputError(
                f"[layers.{name}] has no values: the job lacks {lacking}. Add that, or set enabled = false."
            )


def notes_on(inputs: Inputs, layers: Collection[Layer]) -> tuple[Words, ...]:
    job, names = inputs.job, [layer.name for layer in layers]
    is_missed = DANGER.name in possible_layers(job).keys() - names and BUILT_IN.keys() & names
    notes = [NO_DANGER_NOTE] if is_missed else []
    for name in (name for name in names if not own_edges(name, job)):
        if note := inputs.models and inputs.models.colour_note(name, matched=job.model.matched_edges):
            notes.append(note)
    return tuple(notes)
