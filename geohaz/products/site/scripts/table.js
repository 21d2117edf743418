// The day as a sortable table: the accessible alternative to the map.

import { dateText } from "./dates.js";
import { button, fill, html, smallPrint } from "./dom.js";
import {
  absence,
  heightText,
  measuringStation,
  placeLink,
  reading,
  reportingCount,
  reportingText,
  snowText,
} from "./findings.js";
import { isOwn } from "./layers.js";
import { notesOn } from "./levels.js";
import { matchesQuery, whereabouts } from "./search.js";
import { STATIONS, decidingStation, valueOn } from "./winter.js";
import { numberText, say, translated } from "./words.js";

const PAGE_ROWS = 100;

const listing = { column: null, isDescending: true, query: "", showsAll: false };

/** A column has a `key` to sort by, which is null where unknown, and the content of its `cell`. */
function layerColumn(scene, details, layer) {
  const { winter, day } = scene;
  return {
    id: `layer-${layer.name}`,
    title: translated(layer.title),
    startsDescending: true,
    key: (place) => valueOn(details, place, layer) ?? (winter.level(place, layer, day) || null),
    cell: (place) => reading(scene, details, place, layer),
  };
}

function textColumn(id, text, key = text) {
  return { id, title: say(`table.${id}`), key, cell: text };
}

function columnsOf(scene, details) {
  const { winter, layer } = scene;
  const places = winter[winter.mainKind];
  const decider = (place) => {
    const name = decidingStation(winter, details, place, layer)?.name ?? null;
    return name && !measuringStation(scene, details, place, layer) ? say("table.standIn", { name }) : name;
  };
  const reporting = (place) => reportingCount(scene, place, layer);
  const particulars =
    winter.mainKind === STATIONS
      ? [
          textColumn("height", heightText, (place) => place.height),
          details && !winter.layers.every(isOwn) && textColumn("snow", (place) => snowText(details, place)),
        ]
      : details && [
          textColumn("decider", decider),
          textColumn("reporting", (place) => reportingText(scene, place, layer), reporting),
        ];
  return [
    {
      id: "name",
      title: say(`kind.${winter.mainKind}`),
      key: (place) => place.name,
      cell: (place) => placeLink(place),
    },
    winter.layers.map((each) => layerColumn(scene, details, each)),
    particulars,
    new Set(places.map(whereabouts)).size > 1 && textColumn("prefecture", whereabouts, (place) => place.id),
    textColumn("code", (place) => place.id),
  ]
    .flat()
    .filter(Boolean);
}

/** Unknown values go last in either direction. */
function sortedBy(column, places) {
  const direction = listing.isDescending ? -1 : 1;
  const keyed = places.map((place) => ({ place, key: column.key(place) }));
  keyed.sort(
    (a, b) => (a.key === null) - (b.key === null) || direction * ((a.key > b.key) - (a.key < b.key)),
  );
  return keyed.map(({ place }) => place);
}

function tableOf(scene, refresh) {
  const { winter, layer, day, date } = scene;
  const columns = columnsOf(scene, winter.details(day));
  const sorting =
    columns.find(({ id }) => id === listing.column) ?? columns.find(({ id }) => id === `layer-${layer.name}`);
  const places = sortedBy(
    sorting,
    winter[winter.mainKind].filter((place) => !listing.query || matchesQuery(place, listing.query)),
  );
  const heading = (column) => {
    const isDescending = column === sorting ? !listing.isDescending : Boolean(column.startsDescending);
    const order = column !== sorting ? null : listing.isDescending ? "descending" : "ascending";
    const sort = () => refresh({ column: column.id, isDescending });
    return html(
      "th",
      { scope: "col", "aria-sort": order },
      button({ id: `sort-${column.id}` }, sort, column.title),
    );
  };
  const row = (place) =>
    html(
      "tr",
      {},
      columns.map(({ cell }, at) =>
        at === 0 ? html("th", { scope: "row" }, cell(place)) : html("td", {}, cell(place)),
      ),
    );
  const shown = listing.showsAll ? places : places.slice(0, PAGE_ROWS);
  const caption = say(`table.caption.${winter.mainKind}`, { date: dateText(date) });
  return [
    scroller(
      caption,
      html("thead", {}, html("tr", {}, columns.map(heading))),
      html("tbody", {}, shown.map(row)),
    ),
    places.length === 0 && smallPrint(say("search.none")),
    shown.length < places.length &&
      button(
        { id: "all-rows", class: "button" },
        () => refresh({ showsAll: true }),
        say("table.all", { count: numberText(places.length) }),
      ),
  ];
}

/** A table that scrolls sideways on a phone, by keyboard too. */
export function scroller(caption, ...parts) {
  const table = html("table", {}, html("caption", {}, caption), parts);
  return html("div", { class: "scroller", tabindex: 0, role: "group", "aria-label": caption }, table);
}

export function tableSheet(scene) {
  const body = html("div");
  const refresh = (changes) => {
    Object.assign(listing, changes);
    fill(body, tableOf(scene, refresh));
  };
  refresh({});
  const filter = html("input", {
    id: "filter",
    type: "search",
    value: listing.query,
    oninput: ({ target }) => refresh({ query: target.value }),
  });
  return html(
    "div",
    { class: "listing" },
    html("label", { class: "field" }, say("table.filter"), filter),
    scene.winter.details(scene.day) === null && absence(null),
    body,
    smallPrint(notesOn(scene.winter.layers)),
  );
}
