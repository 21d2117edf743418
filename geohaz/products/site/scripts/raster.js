// The raster in Web Mercator: every pixel takes the level of the cell beneath it.

import { forEachRun, numbersAt } from "./packing.js";
import { channels } from "./palette.js";

const OUTSIDE_MASK = -1;
const GREEN = 1;

export class Raster {
  constructor({ shape, box, nodes, columns, rows, mask }) {
    Object.assign(this, { box, nodes, height: shape[0], width: shape[1] });
    this.lattice = [columns, rows].map((column) => Float64Array.from(numbersAt(column)));
    this.stretches = [];
    forEachRun(mask, (isInside, start, end) => isInside && this.stretches.push([start, end]));
    this.cellCount = this.stretches.reduce((count, [start, end]) => count + end - start, 0);
  }

  /** The most cells that one pixel spans, anywhere on the grid. */
  #cellsPerPixel(scale) {
    const { nodes, box } = this;
    const [across, down] = [box[2] - box[0], box[3] - box[1]].map((side) => (side * scale) / (nodes - 1));
    let most = 0;
    for (const axis of this.lattice) {
      for (let node = 0; node < nodes * (nodes - 1); node++) {
        if (node % nodes === nodes - 1) continue;
        const span =
          Math.abs(axis[node + 1] - axis[node]) / across + Math.abs(axis[node + nodes] - axis[node]) / down;
        most = Math.max(most, span);
      }
    }
    return most;
  }

  /** Blocks of cells no smaller than a pixel, so that none is skipped: the block of each cell and pixel. */
  samplingFor(frame) {
    const size = Math.max(1, Math.ceil(this.#cellsPerPixel(frame.scale)));
    const across = Math.ceil(this.width / size);
    const blockAt = (column, row) => Math.floor(row / size) * across + Math.floor(column / size);
    const ofCell = new Int32Array(this.cellCount);
    let position = 0;
    for (const [start, end] of this.stretches) {
      for (let cell = start; cell < end; cell++) {
        ofCell[position++] = blockAt(cell % this.width, cell / this.width);
      }
    }
    const down = Math.ceil(this.height / size);
    const ofPixel = new Int32Array(frame.width * frame.height).fill(OUTSIDE_MASK);
    this.#forEachPixel(frame, size, (pixel, column, row) => {
      if (column >= 0 && row >= 0 && column < across * size && row < down * size) {
        ofPixel[pixel] = blockAt(column, row);
      }
    });
    return { ofCell, ofPixel, blockCount: across * down };
  }

  /** Calls `visit(pixel, column, row)` over the grid's box, and a pixel's width beyond for partial blocks. */
  #forEachPixel(frame, margin, visit) {
    const { nodes, box } = this;
    const [columns, rows] = this.lattice;
    const [left, top, right, bottom] = [frame.x(box[0]), frame.y(box[1]), frame.x(box[2]), frame.y(box[3])];
    const within = (pixel, size) => Math.max(0, Math.min(size, Math.round(pixel)));
    const [firstX, endX] = [within(left - margin, frame.width), within(right + margin, frame.width)];
    const [columnsHere, rowsHere] = [new Float64Array(nodes), new Float64Array(nodes)];
    for (let y = within(top - margin, frame.height); y < within(bottom + margin, frame.height); y++) {
      const down = ((y + 0.5 - top) / (bottom - top)) * (nodes - 1);
      const above = Math.max(0, Math.min(nodes - 2, Math.floor(down)));
      for (let node = 0; node < nodes; node++) {
        columnsHere[node] = between(columns, above * nodes + node, nodes, down - above);
        rowsHere[node] = between(rows, above * nodes + node, nodes, down - above);
      }
      for (let x = firstX; x < endX; x++) {
        const along = ((x + 0.5 - left) / (right - left)) * (nodes - 1);
        const node = Math.max(0, Math.min(nodes - 2, Math.floor(along)));
        visit(
          y * frame.width + x,
          between(columnsHere, node, 1, along - node),
          between(rowsHere, node, 1, along - node),
        );
      }
    }
  }
}

function between(values, first, stride, share) {
  return values[first] + (values[first + stride] - values[first]) * share;
}

/** Each block's highest value plus 1, so zooming out never hides the worst. 0 is outside the mask. */
function highestOfBlocks({ ofCell, blockCount }, runs) {
  const shades = new Uint8Array(blockCount);
  forEachRun(runs, (value, start, end) => {
    for (let cell = start; cell < end; cell++) {
      if (shades[ofCell[cell]] <= value) shades[ofCell[cell]] = value + 1;
    }
  });
  return shades;
}

function shadedImage(frame, { ofPixel }, shades, palette) {
  const bytes = Uint8Array.from([0, 0, 0, 0, ...palette.flatMap((colour) => [...channels(colour), 255])]);
  const colours = new Uint32Array(bytes.buffer);
  const image = new ImageData(frame.width, frame.height);
  const pixels = new Uint32Array(image.data.buffer);
  for (let pixel = 0; pixel < pixels.length; pixel++) {
    if (ofPixel[pixel] !== OUTSIDE_MASK) pixels[pixel] = colours[shades[ofPixel[pixel]]];
  }
  return image;
}

/** The `levels`, and with `drySnowRuns` the mask of the blocks that show level 1 and hold a flagged cell. */
export function rasterImages(frame, sampling, levelRuns, drySnowRuns, palette) {
  const shades = highestOfBlocks(sampling, levelRuns);
  const levels = shadedImage(frame, sampling, shades, palette);
  if (!drySnowRuns) return { levels };
  const flagged = highestOfBlocks(sampling, drySnowRuns).map(
    (shade, block) => shade > 1 && shades[block] === GREEN + 1,
  );
  return { levels, drySnow: shadedImage(frame, sampling, flagged, ["#000"]) };
}
