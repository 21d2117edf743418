// What kind of layer one is, which decides what the page offers with it.

import { archive } from "./settings.js";

const DRY_SNOW = "dry_snow_unassessed";
const UNEXPLAINED = { kind: "value", advice: [], notes: [], flags: [] };

/** A user's own layer, of which the page knows only what its data says. */
export function isOwn(layer) {
  return layer.kind === "value";
}

export function isScore(layer) {
  return layer.kind === "score";
}

export function isLoad(layer) {
  return layer.kind === "load";
}

export function isOutlook(layer) {
  return layer.kind === "outlook";
}

export function marksDrySnow(layer) {
  return layer.flags.includes(DRY_SNOW);
}

/** Winters of earlier versions give only a layer's name and levels. The season page knows the rest. */
export function explainedLayers(layers) {
  const usualOf = (layer) => archive?.builtIn[layer.name] ?? UNEXPLAINED;
  const hasLoad = layers.map(usualOf).some(isLoad);
  return layers.map((layer) => {
    if (layer.kind) return layer;
    const usual = usualOf(layer);
    return {
      ...usual,
      ...layer,
      advice: `${layer.edges}` === `${usual.edges}` ? usual.advice : [], // it speaks of particular values
      flags: usual.flags.filter((flag) => flag !== DRY_SNOW || hasLoad),
    };
  });
}
