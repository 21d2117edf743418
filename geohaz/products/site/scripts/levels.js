// A level as a badge, in words, and as advice.

import { html } from "./dom.js";
import { isOwn } from "./layers.js";
import { inkOn, paletteOf } from "./palette.js";
import { NO_DATA } from "./winter.js";
import { say, translated } from "./words.js";

export function levelSymbol(level) {
  return level === NO_DATA ? "–" : String(level);
}

function levelLabel(layer, level) {
  return translated(layer.labels[level]);
}

export function badge(layer, level, size = "") {
  const background = paletteOf(layer)[level];
  return html(
    "span",
    { class: `badge ${size}`, style: { background, color: inkOn(background) } },
    levelSymbol(level),
  );
}

export function levelChip(layer, level) {
  return html("span", { class: "chip" }, badge(layer, level), " ", levelLabel(layer, level));
}

/** The level in large type, with a line beneath it. */
export function verdict(layer, level, caption) {
  const label = html("strong", {}, levelLabel(layer, level));
  return html(
    "div",
    { class: "verdict" },
    badge(layer, level, "large"),
    html("div", {}, label, html("span", {}, caption)),
  );
}

export function rangeText({ edges }, level) {
  if (level === NO_DATA) return "";
  const [from, to] = [edges[level - 2], edges[level - 1]];
  return say(from === undefined ? "range.to" : to === undefined ? "range.over" : "range.between", {
    from,
    to,
  });
}

/** Without advice of its own, a user's layer gets only its rank: its highest level need not be its worst. */
export function advice(layer, level) {
  const words =
    level === NO_DATA ? layer.adviceWithoutData : (layer.advice[level - 1] ?? layer.adviceAtAnyLevel);
  if (words) return translated(words);
  if (level === NO_DATA) return say("advice.own.none");
  const count = layer.edges.length + 1;
  const rank = level === 1 ? "lowest" : level === count ? "highest" : "middle";
  return say(isOwn(layer) ? `advice.own.${rank}` : `advice.${rank}`, { level, count });
}

/** What a reader must know about some layers before trusting them. */
export function notesOn(layers) {
  return [...new Set(layers.flatMap((layer) => layer.notes).map(translated))].join(" ");
}
