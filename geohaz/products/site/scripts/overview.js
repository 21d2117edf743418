// The day at a glance.

import { button, callout, html, section, smallPrint } from "./dom.js";
import { absence, placeLink } from "./findings.js";
import { showDownloads } from "./footer.js";
import { isOwn } from "./layers.js";
import { advice, levelChip, verdict } from "./levels.js";
import { paletteOf } from "./palette.js";
import { RASTER } from "./scene.js";
import { siteRoot } from "./settings.js";
import { addressWith } from "./state.js";
import { DRY_SNOW_FLAG, LEVEL_BITS, NO_DATA, STATIONS } from "./winter.js";
import { numberText, say } from "./words.js";

const LISTED_PLACES = 12;

function countBars(layer, counts) {
  const [palette, most] = [paletteOf(layer), Math.max(...counts)];
  const row = (count, level) => {
    const bar = html("span", { style: { width: `${(100 * count) / most}%`, background: palette[level] } });
    return html(
      "li",
      {},
      levelChip(layer, level),
      html("span", { class: "bar" }, bar),
      html("b", {}, numberText(count)),
    );
  };
  return html("ul", { class: "counts" }, counts.map(row).reverse());
}

function placeList(places) {
  const count = places.length - LISTED_PLACES;
  const more =
    count > 0 &&
    html("a", { class: "more", href: addressWith({ view: "table" }) }, say("overview.more", { count }));
  const links = [...places.slice(0, LISTED_PLACES).map((place) => placeLink(place)), more].filter(Boolean);
  return html(
    "ul",
    { class: "places" },
    links.map((link) => html("li", {}, link)),
  );
}

export function overview({ winter, layer, day, display }) {
  const kind = display === STATIONS ? STATIONS : winter.mainKind;
  const marks = winter[kind].map((place) => winter.mark(place, layer, day));
  const counts = layer.colours.map(() => 0);
  for (const mark of marks) counts[mark & LEVEL_BITS]++;
  const highest = counts.findLastIndex((count) => count > 0);
  const worst = winter[kind].filter(({ row }) => (marks[row] & LEVEL_BITS) === highest);
  const dryCount = marks.filter((mark) => mark & DRY_SNOW_FLAG).length;
  const among = (count) =>
    say(`overview.among.${kind}`, { count: numberText(count), total: numberText(winter[kind].length) });
  return [
    html("h2", { class: "kicker" }, say("overview.highest")),
    verdict(layer, highest, among(worst.length)),
    html("p", { class: "advice" }, advice(layer, highest)),
    highest > 1 && placeList(worst),
    dryCount > 0 && callout(say("overview.dry", { among: among(dryCount) })),
    counts[NO_DATA] > 0 &&
      highest !== NO_DATA &&
      callout(say(isOwn(layer) ? "overview.silent.own" : "overview.silent", { among: among(counts[NO_DATA]) })),
    display === RASTER && winter.details(day) === null && absence(null),
    section(say(`overview.counts.${kind}`), countBars(layer, counts)),
    html(
      "div",
      { class: "block" },
      smallPrint(say("overview.hint")),
      siteRoot !== null && button({ class: "link small" }, showDownloads, say("overview.downloads")),
    ),
  ];
}
