"""Run by QGIS's own Python: opens layers as a user would, and prints how QGIS draws them, as JSON."""

import json
import sys

from qgis.core import (
    QgsApplication,
    QgsMapRendererSequentialJob,
    QgsMapSettings,
    QgsRasterLayer,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QSize


def render(layer, extent, size, labels=False):
    settings = QgsMapSettings()
    settings.setLayers([layer])
    settings.setDestinationCrs(layer.crs())
    settings.setExtent(extent)
    settings.setOutputSize(QSize(size, size))
    settings.setFlag(QgsMapSettings.DrawLabeling, labels)
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    return job


def raster(path):
    layer = QgsRasterLayer(path)
    block = layer.renderer().block(1, layer.extent(), layer.width(), layer.height())
    return {
        "legend": [label for label, _ in layer.legendSymbologyItems()],
        "argb": [block.color(cell) for cell in range(layer.width() * layer.height())],
    }


def features(source, subset):
    layer = QgsVectorLayer(source)
    layer.setSubsetString(subset)
    drawn = []
    for feature in layer.getFeatures():
        point = feature.geometry().pointOnSurface().asPoint()
        around = QgsRectangle(point.x() - 1e-5, point.y() - 1e-5, point.x() + 1e-5, point.y() + 1e-5)
        image = render(layer, around, 40).renderedImage()
        side = range(16, 24)
        drawn.append([image.pixelColor(x, y).name() for x in side for y in side])
    labelled = render(layer, layer.extent().buffered(0.05), 1000, labels=True).takeLabelingResults()
    return {
        "legend": [item.label() for item in layer.renderer().legendSymbolItems()],
        "pixels": drawn,
        "labels": [label.labelText for label in labelled.labelsWithinRect(layer.extent().buffered(1))],
    }


application = QgsApplication([], False)
application.initQgis()
layers = json.load(sys.stdin)
json.dump(
    [raster(source) if source.endswith(".tif") else features(source, subset) for source, subset in layers],
    sys.stdout,
)
