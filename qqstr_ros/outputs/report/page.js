// Labels are the user's text, so they only ever go in through textContent and attributes.
const run = JSON.parse(document.querySelector("#run").textContent);
const $ = (selector) => document.querySelector(selector);
const [video, lanes, graph, filter, slider] = ["video", "#lanes", "#graph", "#filter", "#frame"].map($);
const length = run.times.length;
const duration = run.times.at(-1) + 1 / run.fps;
const MAX_LANES = 60;
const MAX_CONTAINERS = 12;
const NODE = { width: 136, height: 40, across: 158, down: 48 };
const PHRASES = { visible: "in view", occluded: "behind", contained: "in", carried: "carried in" };
let shownIndex = -1;
let chosen;

const words = (state) => state.replaceAll("_", " ");
const timeOf = (index) => run.times[index] ?? duration;
const percent = (seconds) => `${(100 * seconds) / duration}%`;
const frameAt = (seconds) => Math.max(run.times.findLastIndex((time) => time <= seconds + 1e-3), 0);
const latest = (changes, index) => changes.findLast(([from]) => from <= index)?.slice(1);
const spanAt = (object, index) => object.spans.find((s) => s.first <= index && index <= s.last && s.state !== "lost");
const byId = new Map(run.objects.map((object) => [object.id, object]));
for (const object of run.objects) {
  object.spans = object.spans.map(([first, last, state, parent]) => ({ first, last, state: run.states[state], parent }));
  object.interest = interestOf(object);
}

function interestOf(object) {
  const weights = { visible: 1, occluded: 4, contained: 20, carried: 20 };
  const frames = object.spans.reduce((sum, s) => sum + (s.last - s.first + 1) * (weights[s.state] ?? 0), 0);
  if (run.violations.some((violation) => violation.id === object.id)) return frames + 100 * length;
  return object.scenery ? frames / 100 : frames;
}

function add(parent, tag, attributes = {}, text = "") {
  const element = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

function drawLanes() {
  lanes.replaceChildren();
  const top = add(lanes, "div", { class: "lane" });
  add(top, "span");
  const axis = add(top, "div", { class: "bar" });
  const ticks = Math.max(2, Math.floor(axis.clientWidth / 110));
  for (let tick = 0; tick < ticks; tick++) {
    const time = (tick * duration) / ticks;
    add(axis, "span", { class: "tick" }, `${time.toFixed(1)} s`).style.left = percent(time);
  }
  const query = filter.value.trim().toLowerCase();
  const isExact = (object) => String(object.id) === query || object.name.toLowerCase() === query;
  const wanted = run.objects.filter((object) => object.name.toLowerCase().includes(query));
  wanted.sort((a, b) => isExact(b) - isExact(a) || b.interest - a.interest).slice(0, MAX_LANES).forEach(drawLane);
  const left = wanted.length - MAX_LANES;
  const nothing = query ? `No object matches “${filter.value.trim()}”.` : "No object was found.";
  $("#more").textContent = left > 0 ? `${left} more objects: find them with the filter.` : wanted.length ? "" : nothing;
  add(lanes, "div", { id: "playhead" });
}

function drawLane(object) {
  const lane = add(lanes, "div", { class: "lane" });
  add(lane, "button", { title: object.name, "data-id": object.id, "aria-pressed": object === chosen }, object.name);
  const bar = add(lane, "div", { class: "bar" });
  for (const span of object.spans) {
    const title = `${placeOf(span)}, frames ${span.first + 1} to ${span.last + 1}`;
    const [left, width] = [timeOf(span.first), timeOf(span.last + 1) - timeOf(span.first)].map(percent);
    Object.assign(add(bar, "div", { class: span.state, title }).style, { left, width });
  }
  for (const violation of run.violations.filter((violation) => violation.id === object.id)) {
    add(bar, "div", { class: "violation", title: violation.explanation }).style.left = percent(timeOf(violation.index));
  }
  const inside = object.spans.filter((span) => ["contained", "carried"].includes(span.state) && byId.has(span.parent));
  const names = inside.filter((span, at) => span.parent !== inside[at - 1]?.parent).map((s) => byId.get(s.parent).name);
  const more = names.length > MAX_CONTAINERS ? ` and ${names.length - MAX_CONTAINERS} more` : "";
  if (names.length) add(lane, "small", {}, `in ${names.slice(0, MAX_CONTAINERS).join(", then ")}${more}`);
}

function placeOf(span) {
  const parent = byId.get(span.parent)?.name;
  if (span.state === "visible") return parent ? `in view, held by ${parent}` : "in view";
  return parent ? `${PHRASES[span.state] ?? `${words(span.state)}, in`} ${parent}` : words(span.state);
}

// A forest: what hides or holds is on the left, and what it hides or holds branches off to the right.
function drawGraph(index) {
  const now = new Map();
  for (const object of run.objects) {
    const span = spanAt(object, index);
    if (span) now.set(object.id, { ...span, object, confidence: latest(object.confidences, index)[0], children: [] });
  }
  for (const node of now.values()) now.get(node.parent)?.children.push(node);
  const roots = [...now.values()].filter((node) => !now.has(node.parent));
  const isHidden = (node) => node.state !== "visible" && !node.object.scenery;
  const shown = roots.filter((node) => node.children.length || node.object === chosen || isHidden(node));
  const interest = (node) => Math.max(node.object === chosen ? 1e15 : node.object.interest, ...node.children.map(interest));
  graph.replaceChildren();
  const size = { rows: 0, columns: 0 };
  for (const root of shown.sort((a, b) => interest(b) - interest(a))) drawNode(root, 0, size);
  const [width, height] = [size.columns * NODE.across, size.rows * NODE.down];
  graph.setAttribute("viewBox", `0 0 ${width} ${height}`);
  graph.setAttribute("width", width);
  graph.setAttribute("height", height);
  graph.style.display = shown.length ? "" : "none";
  $("#calm").hidden = shown.length > 0;
}

function drawNode(node, column, size, parentY) {
  const [x, y] = [column * NODE.across + 2, size.rows * NODE.down + 2];
  const group = add(graph, "g", { class: node.state, "data-id": node.object.id, "data-parent": node.parent ?? "" });
  group.classList.toggle("chosen", node.object === chosen);
  const [middle, centre, gap] = [y + NODE.height / 2, x + NODE.width / 2, NODE.across - NODE.width];
  if (column) add(group, "path", { d: `M${x},${middle} h${-gap / 2} V${parentY} h${-gap / 2} l6,-4 m0,8 l-6,-4` });
  add(group, "title", {}, node.object.name);
  add(group, "rect", { x, y, width: NODE.width, height: NODE.height });
  const name = node.object.name;
  add(group, "text", { x: centre, y: y + 17 }, name.length > 18 ? `${name.slice(0, 11)}…${name.slice(-6)}` : name);
  const detail = node.state === "visible" ? "visible" : `${words(node.state)} (${node.confidence.toFixed(2)})`;
  add(group, "text", { x: centre, y: y + 32, class: "detail" }, detail);
  size.columns = Math.max(size.columns, column + 1);
  if (!node.children.length) size.rows++;
  for (const child of node.children) drawNode(child, column + 1, size, middle);
}

function markChosen(index) {
  const span = chosen && spanAt(chosen, index);
  const box = span && latest(chosen.boxes, index);
  $("#mark").hidden = !box?.[2];
  const [left, top, width, height] = (box ?? []).map((thousandths) => `${thousandths / 10}%`);
  Object.assign($("#mark").style, { left, top, width, height });
  const sure = span && latest(chosen.confidences, index)[0].toFixed(2);
  $("#own p").textContent = span ? `Now: ${placeOf(span)} (confidence ${sure})` : "Not tracked at this moment.";
}

function show(index) {
  shownIndex = slider.value = index;
  lanes.style.setProperty("--at", timeOf(index) / duration);
  $("#clock").textContent = `frame ${index + 1}, ${timeOf(index).toFixed(2)} s`;
  $("#clock").href = `#t=${timeOf(index)}${chosen ? `&id=${chosen.id}` : ""}`;
  drawGraph(index);
  markChosen(index);
}

function choose(id) {
  chosen = byId.get(id);
  $("#own").hidden = !chosen;
  $("#own span").textContent = chosen?.name;
  $("#own div").replaceChildren();
  for (const [index, sentence] of chosen?.events ?? []) {
    const stated = sentence.match(/ at (\d+\.\d) s$/);
    add($("#own div"), "button", { "data-index": stated ? frameAt(Number(stated[1])) : index }, sentence);
  }
  for (const button of lanes.querySelectorAll("button")) button.ariaPressed = Number(button.dataset.id) === id;
  show(Math.max(shownIndex, 0));
}

function seek(index) {
  video.currentTime = (timeOf(index) + timeOf(index + 1)) / 2;
  show(index);
}

function followPlayback() {
  if (!video.error && frameAt(video.currentTime) !== shownIndex) show(frameAt(video.currentTime));
  if (!video.paused) requestAnimationFrame(followPlayback);
}

function followPointer(event) {
  const bar = lanes.querySelector(".bar").getBoundingClientRect();
  if (event.buttons === 1 && event.clientX >= bar.left) seek(frameAt(((event.clientX - bar.left) / bar.width) * duration));
}

function followLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  choose(Number(link.get("id")));
  seek(frameAt(Number(link.get("t"))));
}

function followVideo() {
  $("#broken").hidden = !video.error;
  if (video.videoWidth) $("#player").style.setProperty("--aspect", video.videoWidth / video.videoHeight);
}

const keepLink = () => history.replaceState(null, "", $("#clock").hash);

for (const state of [...run.states, "violation"]) add($("#legend"), "li", { class: state }, words(state));
document.addEventListener("click", ({ target }) => {
  const { id, index } = target.closest("[data-id], [data-index]")?.dataset ?? {};
  if (id || target.id === "close") choose(Number(id));
  if (index) seek(Number(index));
  keepLink();
});
for (const name of ["pointerdown", "pointermove"]) lanes.addEventListener(name, followPointer);
for (const name of ["error", "loadedmetadata"]) video.addEventListener(name, followVideo);
video.addEventListener("play", followPlayback);
video.addEventListener("timeupdate", () => video.paused && followPlayback());
slider.addEventListener("input", () => seek(slider.valueAsNumber));
slider.addEventListener("change", keepLink);
filter.addEventListener("input", drawLanes);
addEventListener("hashchange", followLink);
drawLanes();
followLink();
followVideo();
