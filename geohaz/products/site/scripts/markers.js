// Draws stations, no larger than the room between them allows.

import { worstLast } from "./areas.js";
import { useFont } from "./labels.js";
import { levelSymbol } from "./levels.js";
import { inkOn, paletteOf } from "./palette.js";
import { RASTER } from "./scene.js";
import { DRY_SNOW_FLAG, STATIONS } from "./winter.js";

const HALO_FROM_PX = 4;
const NUMBERED_FROM_PX = 7;
const DOTS_FROM_SPACING_PX = 26;

/** Over municipalities or the raster, stations are small dots, and absent (0) until there is room. */
export function markerRadius({ winter, display }, spacingPx) {
  if (display === STATIONS || winter.mainKind === STATIONS) {
    return Math.max(2, Math.min(11, spacingPx * 0.45));
  }
  return spacingPx >= DOTS_FROM_SPACING_PX ? Math.min(4.5, spacingPx / 10) : 0;
}

function stroke(context, colour, width) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.stroke();
}

function outline(context, x, y, radius, isDiamond) {
  context.beginPath();
  if (!isDiamond) return context.arc(x, y, radius, 0, 2 * Math.PI);
  const reach = radius * 1.3;
  context.moveTo(x, y - reach);
  context.lineTo(x + reach, y);
  context.lineTo(x, y + reach);
  context.lineTo(x - reach, y);
  context.closePath();
}

/** A diamond marks unassessed dry snow. Rasters of earlier versions have no other sign of it, so it stays. */
export function drawMarkers(context, frame, scene, radius) {
  const { winter, layer, day, display } = scene;
  if (radius === 0 && display !== RASTER) return;
  const palette = paletteOf(layer);
  const inks = palette.map(inkOn);
  const isDry = (station) => winter.mark(station, layer, day) & DRY_SNOW_FLAG;
  const shown = winter.stations.filter((at) => frame.holds(at) && (radius > 0 || isDry(at)));
  const size = radius || 2;

  if (size >= NUMBERED_FROM_PX) useFont(context, `700 ${Math.round(size * 1.2)}px`);
  for (const station of worstLast(shown, scene)) {
    const [x, y, level] = [frame.x(station.x), frame.y(station.y), winter.level(station, layer, day)];
    outline(context, x, y, size, isDry(station));
    if (size >= HALO_FROM_PX) stroke(context, "#fff", 4);
    context.fillStyle = palette[level];
    context.fill();
    stroke(context, "#16212d", size < 2.5 ? 0.4 : 1);
    if (size < NUMBERED_FROM_PX) continue;
    context.fillStyle = inks[level];
    context.fillText(levelSymbol(level), x, y + 0.5);
  }
}

export function ringAround(frame, station, radius) {
  const ring = new Path2D();
  ring.arc(frame.x(station.x), frame.y(station.y), Math.max(radius, 3) + 6, 0, 2 * Math.PI);
  return ring;
}
