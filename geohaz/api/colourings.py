"""A job's colours for a model's scores, so that the model's reports agree with the map."""

from geohaz.api.arguments import PathLike, as_job
from geohaz.layers.layer import Layer
from geohaz.layers.registry import DANGER, DANGER_DRY
from geohaz.model.runtime.card import LayerName
from geohaz.model.runtime.colours import Colouring
from geohaz.pipeline.job.layers import own_scheme
from geohaz.pipeline.job.settings import Job


def colourings_of(job: PathLike | Job | None) -> dict[LayerName, Colouring]:
    """How the job's map colours each layer. Without a job, that is with matched edges."""
    job = as_job(job)
    layers: dict[LayerName, Layer] = {"danger": DANGER, "danger_dry": DANGER_DRY}
    return {
        name: Colouring(job.model.matched_edges, own_scheme(layer, job)) for name, layer in layers.items()
    }
