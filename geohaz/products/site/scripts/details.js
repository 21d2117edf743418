// The chosen municipality or station.

import { calculator } from "./calculator.js";
import { seasonCurve } from "./curve.js";
import { button, byId, facts, html, section, smallPrint } from "./dom.js";
import {
  absence,
  assessment,
  basisText,
  coveredText,
  heightText,
  measuringStation,
  placeLink,
  reading,
  reasonList,
  reportingText,
  snowText,
  standInText,
  stationLink,
} from "./findings.js";
import { seasonAddress } from "./heading.js";
import { isLoad, isOutlook, isOwn } from "./layers.js";
import { outlookSection } from "./outlook.js";
import { selecting } from "./scene.js";
import { description } from "./search.js";
import { archive, isLatestCopy, siteRoot } from "./settings.js";
import { addressWith, choose } from "./state.js";
import { MUNICIPALITIES, STATIONS } from "./winter.js";
import { say, translated } from "./words.js";

function placeHeading(place) {
  const close = () => {
    choose(selecting(null));
    byId("panel").focus({ preventScroll: true });
  };
  return html(
    "div",
    { class: "place" },
    html("div", {}, html("h2", {}, place.name), smallPrint(description(place))),
    button({ id: "close", "aria-label": say("details.close"), title: say("details.close") }, close, "×"),
  );
}

function municipalFacts(scene, details, station) {
  const { layer, place } = scene;
  return facts([
    [say("fact.basis"), basisText(scene, details, place, layer)],
    [say("fact.decider"), station && stationLink(station)],
    [say("fact.snow"), station && !isOwn(layer) && snowText(details, station)],
    [say("fact.stations"), reportingText(scene, place, layer)],
    [say("fact.silent"), standInText(scene, details, place, layer)],
    [say("fact.covered"), coveredText(details, place, layer)],
  ]);
}

function stationFacts({ layer, place }, details) {
  return facts([
    [say("fact.snow"), !isOwn(layer) && snowText(details, place)],
    [say("fact.height"), heightText(place)],
    [
      say("kind.municipalities"),
      place.municipality && [placeLink(place.municipality), place.isExcluded && say("station.excluded")],
    ],
  ]);
}

function otherLayers(scene, details) {
  const row = (other) => [
    button(
      { class: "link", id: `other-${other.name}` },
      () => choose({ layer: other.name }),
      translated(other.title),
    ),
    reading(scene, details, scene.place, other),
  ];
  const others = scene.winter.layers.filter((other) => other !== scene.layer);
  return others.length > 0 && section(say("details.otherLayers"), facts(others.map(row)));
}

function briefLink(scene) {
  if (scene.place.kind !== MUNICIPALITIES || siteRoot === null) return null;
  // Without a date, a bookmark of the sheet opens on the newest day every morning.
  const isNewest = archive ? scene.date === archive.newest : isLatestCopy;
  const changes = {
    view: "municipality",
    date: isNewest ? null : scene.date,
    at: null,
    show: null,
    layer: null,
  };
  const href = archive ? addressWith(changes) : seasonAddress(scene, changes);
  return html("a", { id: "brief-link", class: "button", href }, say("details.brief"));
}

function seasonParts(scene) {
  const { winter, layer, place } = scene;
  if (!archive) {
    const text = say(isOwn(layer) ? "details.curve" : "details.season");
    return siteRoot !== null && html("p", { class: "block" }, html("a", { href: seasonAddress(scene) }, text));
  }
  if (!winter.curves()) return absence(winter.curves());
  return [section(say("curve.title"), seasonCurve(scene, place, layer)), !isOwn(layer) && calculator(scene)];
}

export function placeDetails(scene) {
  const { winter, layer, day, place } = scene;
  const details = winter.details(day);
  const stationFor = (shown) =>
    place.kind === STATIONS ? place : measuringStation(scene, details, place, shown);
  const station = stationFor(layer);
  const reasons = details && station && layer.hasReasons && reasonList(winter, details, station);
  const loadStation = stationFor(isOutlook(layer) ? layer : (winter.layers.find(isLoad) ?? layer));
  return [
    placeHeading(place),
    html("h3", { class: "kicker" }, translated(layer.title)),
    assessment(scene, place, layer),
    details
      ? (place.kind === STATIONS ? stationFacts : municipalFacts)(scene, details, station)
      : absence(details),
    briefLink(scene),
    reasons && section(say("details.reasons"), reasons),
    otherLayers(scene, details),
    seasonParts(scene),
    details && loadStation && !isOwn(layer) && outlookSection(scene, details, loadStation),
  ];
}
