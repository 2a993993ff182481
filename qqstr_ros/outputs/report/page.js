// Labels are the user's text, so they only ever go in through textContent and attributes.
const run = JSON.parse(document.querySelector("#run").textContent);
const [video, lanes, graph, filter] = ["video", "#lanes", "#graph", "#filter"].map((s) => document.querySelector(s));
const length = run.times.length;
const MAX_LANES = 60;
const NODE = { width: 160, height: 40, across: 190, down: 48 };

const words = (state) => state.replaceAll("_", " ");
const percent = (frames) => `${(100 * frames) / length}%`;
const frameNow = () => Math.min(Math.floor(video.currentTime * run.fps + 1e-3), length - 1);
const byId = new Map(run.objects.map((object) => [object.id, object]));
for (const object of run.objects) {
  object.spans = object.spans.map(([first, last, state, parent, confidence]) => (
    { first, last, state: run.states[state], parent, confidence }
  ));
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

function addLane(name) {
  const lane = add(lanes, "div", { class: "lane" });
  add(lane, "span", { title: name }, name);
  return add(lane, "div", { class: "bar" });
}

function drawLanes() {
  lanes.replaceChildren();
  const axis = addLane("");
  const ticks = Math.max(2, Math.floor(axis.clientWidth / 110));
  for (let tick = 0; tick < ticks; tick++) {
    const index = Math.floor((tick * length) / ticks);
    add(axis, "span", { class: "tick" }, `${run.times[index].toFixed(1)} s`).style.left = percent(index);
  }
  const wanted = run.objects.filter((object) => object.name.toLowerCase().includes(filter.value.toLowerCase()));
  for (const object of wanted.sort((a, b) => b.interest - a.interest).slice(0, MAX_LANES)) drawLane(object);
  const left = wanted.length - MAX_LANES;
  document.querySelector("#more").textContent = left > 0 ? `${left} more objects: find them with the filter.` : "";
  add(lanes, "div", { id: "playhead" });
}

function drawLane(object) {
  const bar = addLane(object.name);
  for (const span of object.spans) {
    const parent = byId.has(span.parent) ? `: ${byId.get(span.parent).name}` : "";
    const title = `${words(span.state)}${parent} (${span.confidence}), frames ${span.first + 1} to ${span.last + 1}`;
    const width = percent(span.last - span.first + 1);
    Object.assign(add(bar, "div", { class: span.state, title }).style, { left: percent(span.first), width });
  }
  for (const violation of run.violations.filter((violation) => violation.id === object.id)) {
    add(bar, "div", { class: "violation", title: violation.explanation }).style.left = percent(violation.index);
  }
}

// A forest: what hides or holds is on the left, and what it hides or holds branches off to the right.
function drawGraph(index) {
  const now = new Map();
  for (const object of run.objects) {
    const span = object.spans.find((s) => s.first <= index && index <= s.last);
    if (span && span.state !== "lost") now.set(object.id, { ...span, object, children: [] });
  }
  for (const node of now.values()) now.get(node.parent)?.children.push(node);
  const roots = [...now.values()].filter((node) => !now.has(node.parent));
  const shown = roots.filter((node) => node.children.length || (node.state !== "visible" && !node.object.scenery));
  const interest = (node) => Math.max(node.object.interest, ...node.children.map(interest));
  graph.replaceChildren();
  const size = { rows: 0, columns: 0 };
  for (const root of shown.sort((a, b) => interest(b) - interest(a))) drawNode(root, 0, size);
  const [width, height] = [size.columns * NODE.across, size.rows * NODE.down];
  graph.setAttribute("viewBox", `0 0 ${width} ${height}`);
  graph.setAttribute("width", width);
  graph.style.display = shown.length ? "" : "none";
  document.querySelector("#calm").hidden = shown.length > 0;
}

function drawNode(node, column, size, parentY) {
  const [x, y] = [column * NODE.across + 2, size.rows * NODE.down + 2];
  const group = add(graph, "g", { class: node.state, "data-id": node.object.id, "data-parent": node.parent ?? "" });
  const [middle, centre, gap] = [y + NODE.height / 2, x + NODE.width / 2, NODE.across - NODE.width];
  if (column) add(group, "path", { d: `M${x},${middle} h${-gap / 2} V${parentY} h${-gap / 2} l6,-4 m0,8 l-6,-4` });
  add(group, "title", {}, node.object.name);
  add(group, "rect", { x, y, width: NODE.width, height: NODE.height });
  const name = node.object.name;
  add(group, "text", { x: centre, y: y + 17 }, name.length > 22 ? `${name.slice(0, 14)}…${name.slice(-7)}` : name);
  const detail = node.state === "visible" ? "visible" : `${words(node.state)} (${node.confidence.toFixed(2)})`;
  add(group, "text", { x: centre, y: y + 32, class: "detail" }, detail);
  size.columns = Math.max(size.columns, column + 1);
  if (!node.children.length) size.rows++;
  for (const child of node.children) drawNode(child, column + 1, size, middle);
}

function refresh() {
  const index = frameNow();
  if (String(index + 1) !== lanes.getAttribute("aria-valuenow")) {
    lanes.setAttribute("aria-valuenow", index + 1);
    lanes.style.setProperty("--at", (index + 0.5) / length);
    document.querySelector("#clock").textContent = `frame ${index + 1}, ${run.times[index].toFixed(2)} s`;
    drawGraph(index);
  }
}

function followPlayback() {
  refresh();
  if (!video.paused) requestAnimationFrame(followPlayback);
}

function seek(index) {
  video.currentTime = (Math.min(Math.max(index, 0), length - 1) + 0.5) / run.fps;
  refresh();
}

function seekToPointer(event) {
  const bar = lanes.querySelector(".bar").getBoundingClientRect();
  if (event.buttons === 1 && event.clientX >= bar.left) seek(Math.floor(((event.clientX - bar.left) / bar.width) * length));
}

for (const state of [...run.states, "violation"]) add(document.querySelector("#legend"), "li", { class: state }, words(state));
for (const button of document.querySelectorAll("[data-index]")) {
  button.addEventListener("click", () => seek(Number(button.dataset.index)));
}
lanes.addEventListener("pointerdown", seekToPointer);
lanes.addEventListener("pointermove", seekToPointer);
lanes.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step) seek(frameNow() + step);
});
video.addEventListener("play", followPlayback);
video.addEventListener("timeupdate", refresh);
filter.addEventListener("input", drawLanes);
drawLanes();
refresh();
