// Starts the page, and redraws it whenever a choice changes or data arrives.

import { briefSheet } from "./brief.js";
import { byId, fill } from "./dom.js";
import { renderFooter } from "./footer.js";
import { renderBanners, renderChoices, renderDate, renderMasthead } from "./heading.js";
import { renderLegend } from "./legend.js";
import { renderMap, setUpMap } from "./map.js";
import { renderPanel } from "./panel.js";
import { currentScene } from "./scene.js";
import { renderSearch, setUpSearch } from "./search.js";
import { archive } from "./settings.js";
import { followChoices } from "./state.js";
import { tableSheet } from "./table.js";
import { openWantedWinter, renderTimeline, setUpTimeline } from "./timeline.js";
import { language, translatePage } from "./words.js";

const STALE_CHECK_MS = 60_000;
const NOTICEABLE_MS = 500;
const SHEETS = { table: tableSheet, municipality: briefSheet };

let translatedInto;
let shownScene;
let isSlow = false;

function renderScene(scene) {
  renderDate(scene);
  if (archive) renderTimeline(scene);
  renderChoices(scene);
  renderSearch(scene);
  fill(byId("sheet"), SHEETS[scene.view]?.(scene));
  renderLegend(scene);
  renderPanel(scene);
  renderFooter(scene);
  renderMap(scene); // last, when the room that is left for it is known
}

function render() {
  openWantedWinter();
  const scene = currentScene();
  // While a winter loads, the old one stays. With none, the wait is mentioned only once it is noticeable.
  if (scene === undefined && (shownScene || !isSlow)) return;
  shownScene = scene;
  if (translatedInto !== language()) translatePage();
  translatedInto = language();
  byId("page").hidden = false;
  document.body.dataset.view = scene?.view ?? "none";
  renderMasthead(scene);
  renderBanners(scene);
  if (scene) renderScene(scene);
}

function mentionWait() {
  isSlow = true;
  if (shownScene === undefined) render();
}

followChoices(render);
currentScene(); // starts loading the winter while the controls are set up
setUpMap();
setUpSearch();
if (archive) setUpTimeline();
render();
setTimeout(mentionWait, NOTICEABLE_MS);
// A page left open on a wall must still notice that its map has gone stale.
setInterval(() => {
  renderBanners(shownScene);
  if (shownScene) renderDate(shownScene);
}, STALE_CHECK_MS);
