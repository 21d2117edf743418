// Axes for the small charts: days along the bottom, and a layer's levels as bands behind.

import { addDays, dateText, daysBetween } from "./dates.js";
import { svg } from "./dom.js";
import { isOwn } from "./layers.js";
import { paletteOf } from "./palette.js";

const PLOT = { width: 360, height: 150, left: 38, right: 350, top: 8, bottom: 128 };
const TICK_GAP_PX = 12;

export class Plot {
  /** The axis reaches the next edge above the values, so that the room left in a level shows. */
  constructor(layer, firstDate, lastDate, values) {
    const highest = Math.max(...values, layer.edges[0]);
    const nextEdge = layer.edges.find((edge) => edge > highest) ?? highest;
    const lowest = Math.min(...values, layer.edges[0]);
    // From zero, a curve of temperatures in kelvin would be flat.
    this.low = isOwn(layer) && lowest > nextEdge - lowest ? lowest : Math.min(0, lowest);
    this.high = Math.max(nextEdge + 0.08 * (nextEdge - this.low), this.low + 10 ** -layer.decimals);
    Object.assign(this, { layer, firstDate, lastDate, days: Math.max(1, daysBetween(firstDate, lastDate)) });
  }

  x(date) {
    return PLOT.left + ((PLOT.right - PLOT.left) * daysBetween(this.firstDate, date)) / this.days;
  }

  y(value) {
    const share = Math.min(1, (value - this.low) / (this.high - this.low));
    return PLOT.bottom - (PLOT.bottom - PLOT.top) * share;
  }

  point(date, value) {
    return `${this.x(date).toFixed(1)} ${this.y(value).toFixed(1)}`;
  }

  upright(date) {
    return svg("path", { class: "cursor", d: `M${this.x(date)} ${PLOT.top}V${PLOT.bottom}` });
  }

  #bands() {
    const limits = [this.low, ...this.layer.edges, this.high].map((value) => this.y(value));
    const size = { x: PLOT.left, width: PLOT.right - PLOT.left };
    return paletteOf(this.layer)
      .slice(1)
      .map((colour, band) =>
        svg("rect", {
          ...size,
          class: "band",
          fill: colour,
          y: limits[band + 1],
          height: limits[band] - limits[band + 1],
        }),
      );
  }

  #ticks() {
    let lastY = Infinity;
    return [this.low, ...this.layer.edges.filter((edge) => edge < this.high)].map((value) => {
      if (lastY - this.y(value) < TICK_GAP_PX) return null;
      lastY = this.y(value);
      return svg("text", { x: PLOT.left - 5, y: lastY + 4, "text-anchor": "end" }, String(value));
    });
  }

  #dates() {
    const middle = addDays(this.firstDate, Math.round(this.days / 2));
    const label = (date, anchor) =>
      svg("text", { x: this.x(date), y: PLOT.height - 5, "text-anchor": anchor }, dateText(date, "short"));
    return [
      label(this.firstDate, "start"),
      this.days > 3 && label(middle, "middle"),
      this.lastDate > this.firstDate && label(this.lastDate, "end"),
    ];
  }

  drawing(description, ...content) {
    const attributes = {
      class: "plot",
      viewBox: `0 0 ${PLOT.width} ${PLOT.height}`,
      role: "img",
      "aria-label": description,
    };
    return svg("svg", attributes, this.#bands(), this.#ticks(), this.#dates(), content);
  }
}
