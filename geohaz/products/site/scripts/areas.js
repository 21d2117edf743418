// Draws municipalities: their colours, their patterns and their borders.

import { html } from "./dom.js";
import { luminance, paletteOf } from "./palette.js";
import { DRY_SNOW_FLAG, LEVEL_BITS, ESTIMATE_FLAG } from "./winter.js";

const LAND = "#f6f5f0";
const SMALLEST_AREA_PX = 3;
const PATTERN_PX = 8;
const PALE_FROM = 0.55;

const patterns = new Map();

/** A repeating tile for use over one colour. */
function pattern(context, draw, colour) {
  const isPale = luminance(colour) > PALE_FROM;
  const key = `${draw.name} ${isPale}`;
  if (!patterns.has(key)) {
    const tile = html("canvas", { width: 2 * PATTERN_PX, height: 2 * PATTERN_PX });
    const pen = tile.getContext("2d");
    pen.scale(2, 2);
    draw(pen, isPale);
    patterns.set(key, context.createPattern(tile, "repeat"));
    patterns.get(key).setTransform(new DOMMatrix().scale(0.5));
  }
  return patterns.get(key);
}

function stripes(pen, isPale) {
  const lines = new Path2D("M-2 2 2-2M-2 10 10-2M6 10l4-4");
  pen.strokeStyle = isPale ? "rgb(0 0 0 / 24%)" : "rgb(255 255 255 / 55%)";
  pen.lineWidth = 1.1;
  pen.stroke(lines);
}

/** Dots over the pixels that `mask`, an image of the whole frame, covers. */
export function drawDotsWithin(context, mask) {
  const sheet = html("canvas", { width: mask.width, height: mask.height });
  const pen = sheet.getContext("2d");
  pen.putImageData(mask, 0, 0);
  pen.globalCompositeOperation = "source-in";
  pen.fillStyle = pattern(pen, dots, LAND);
  pen.fillRect(0, 0, mask.width, mask.height);
  context.drawImage(sheet, 0, 0);
}

function dots(pen) {
  pen.fillStyle = "#06281a";
  pen.fill(new Path2D("M1 1h1.5v1.5H1zM5 5h1.5v1.5H5z"));
}

export function drawLand(context, paths) {
  context.fillStyle = LAND;
  for (const path of paths.areas) if (path) context.fill(path, "evenodd");
}

/** The worst level goes on last, and an area too small to see is drawn as a dot. */
export function drawAreas(context, frame, shapes, paths, { winter, layer, day }) {
  const palette = paletteOf(layer);
  const signs = palette.map((colour) => [
    [ESTIMATE_FLAG, pattern(context, stripes, colour)],
    [DRY_SNOW_FLAG, pattern(context, dots, colour)],
  ]);
  for (const place of worstLast(winter.municipalities, { winter, layer, day })) {
    const mark = winter.mark(place, layer, day);
    const { rings, box } = shapes.areas[place.row];
    const [left, top, right, bottom] = box;
    context.fillStyle = palette[mark & LEVEL_BITS];
    if (rings.length === 0 || Math.max(right - left, bottom - top) * frame.scale < SMALLEST_AREA_PX) {
      const half = SMALLEST_AREA_PX / 2;
      context.fillRect(frame.x(place.x) - half, frame.y(place.y) - half, SMALLEST_AREA_PX, SMALLEST_AREA_PX);
    } else if (paths.areas[place.row]) {
      context.fill(paths.areas[place.row], "evenodd");
      for (const [flag, style] of signs[mark & LEVEL_BITS]) {
        if (!(mark & flag)) continue;
        context.fillStyle = style;
        context.fill(paths.areas[place.row], "evenodd");
      }
    }
  }
}

export function worstLast(places, { winter, layer, day }) {
  const byLevel = layer.colours.map(() => []);
  for (const place of places) byLevel[winter.level(place, layer, day)].push(place);
  return byLevel.flat();
}

export function drawBorders(context, paths, isCrowded) {
  context.lineWidth = isCrowded ? 0.5 : 1;
  context.strokeStyle = `rgb(15 22 32 / ${isCrowded ? 40 : 75}%)`;
  context.stroke(paths.inner);
  context.lineWidth = isCrowded ? 1 : 1.5;
  context.strokeStyle = "#222e3b";
  context.stroke(paths.outer);
}

export function drawSelection(context, path) {
  for (const [width, colour] of [
    [6, "#fff"],
    [3, "#0b1f35"],
  ]) {
    context.lineWidth = width;
    context.strokeStyle = colour;
    context.stroke(path);
  }
}
