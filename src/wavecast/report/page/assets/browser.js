// Draws what report/page/browser.py gathered. Names reach the page only as text nodes.
const data = JSON.parse(document.getElementById("browser-data").textContent);
const browser = document.getElementById("browser");
const form = document.getElementById("controls");
const { experiment: experimentBox, set: setBox, model: modelBox, rank: rankButtons } = form.elements;
const MOST_STARS = 8;
let latest = 0;

function element(tag, text, properties = {}, style = {}) {
  const made = Object.assign(document.createElement(tag), { textContent: text }, properties);
  Object.assign(made.style, style);
  return made;
}

// Fill a box with the choices, keeping the one that it showed if that is still among them.
function choose(box, choices) {
  const labels = choices.map((choice) => choice.label);
  if (JSON.stringify(labels) !== JSON.stringify([...box.options].map((option) => option.value))) {
    const kept = box.value;
    box.replaceChildren(...labels.map((label) => new Option(label, label, false, label === kept)));
  }
  return choices[box.selectedIndex];
}

// The inverse of pictures.packed.
async function unpack(picture) {
  const [rows, columns, text] = picture.split(" ");
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const levels = new Uint8Array(await new Response(stream).arrayBuffer());
  const width = Number(columns);
  for (let i = 0; i < levels.length; i++) if (i % width) levels[i] += levels[i - 1];
  for (let i = width; i < levels.length; i++) levels[i] += levels[i - width];
  return { width, height: Number(rows), levels };
}

function paint(canvas, { width, height, levels }, palette) {
  const image = new ImageData(width, height);
  levels.forEach((level, i) => image.data.set([...palette[level], 255], 4 * i));
  Object.assign(canvas, { width, height }).getContext("2d").putImageData(image, 0, 0);
}

// Two to four round values between two others, at least `least` apart; or else the lower.
function roundValues(first, last, least = 0) {
  const [low, high] = [Math.min(first, last), Math.max(first, last)];
  const decade = 10 ** Math.floor(Math.log10(Math.max((high - low) / 4, least)));
  for (const step of [1, 2, 5, 10, 4].map((multiple) => multiple * decade)) {
    const start = Math.ceil(low / step);
    const length = Math.floor(high / step) - start + 1;
    if (length >= 2 && length <= 4) return Array.from({ length }, (_, i) => (start + i) * step);
  }
  return [low];
}

function numberText(value) {
  const tiny = value !== 0 && Math.abs(value) < 1e-3;
  const rounded = Number(value.toPrecision(6));
  return (tiny ? rounded.toExponential() : String(rounded)).replaceAll("-", "−");
}

function mark(ticks, side, values, place) {
  const at = (value) => ({ [side]: `${100 * place(value)}%` });
  ticks.replaceChildren(...values.map((value) => element("span", numberText(value), {}, at(value))));
}

// Values sit on nodes, so the outer pixels reach half a cell beyond the first and the last.
const placeOn = ([, first, last], nodes) => (value) =>
  (0.5 + ((nodes - 1) * (value - first)) / (last - first || 1)) / nodes;

function drawAxes(panel, picture, axes, isSpeed) {
  const { across, down } = isSpeed ? axes.speed : axes.pressure;
  const [x, z] = [placeOn(across, picture.width), placeOn(down, picture.height)];
  const sides = [["across", across, "left", x], ["down", down, "top", z]];
  for (const [name, [label, first, last], side, place] of sides) {
    const values = roundValues(first, last, label.endsWith("(m)") ? 0 : 1);
    panel.querySelector(`.label.${name}`).textContent = label;
    mark(panel.querySelector(`.ticks.${name}`), side, values, place);
  }
  // True to the domain's shape, unless that leaves a sliver.
  const shape = axes.speed.across[2] / axes.speed.down[2];
  panel.querySelector(".field").style.aspectRatio = Math.min(Math.max(shape, 1 / 2), 3);
  const points = (places, text, className) =>
    places.map(([a, b]) => element("span", text, { className }, { left: `${100 * x(a)}%`, top: `${100 * z(b)}%` }));
  const few = axes.sources.length <= MOST_STARS;
  const survey = [...points(axes.line, "", "many"), ...points(axes.sources, few ? "★" : "", few ? "source" : "many")];
  panel.querySelector(".points").replaceChildren(...(isSpeed ? survey : []));
}

function drawScale(panel, limits, palette) {
  const levels = palette.slice(0, -1).map((_, level) => level);
  paint(panel.querySelector(".bar"), { width: levels.length, height: 1, levels }, palette);
  const logarithmic = panel.dataset.scale === "error";
  const along = logarithmic ? Math.log10 : (value) => value;
  const [low, high] = limits.map(along);
  const values = logarithmic ? roundValues(low, high, 1).map((power) => 10 ** power) : roundValues(low, high);
  mark(panel.querySelector(".ticks.scale"), "left", values, (value) => (along(value) - low) / (high - low));
}

function listModels(set, chosen, rank) {
  const rows = set.models.map((model) => {
    const row = element("tr", "", { ariaCurrent: model === chosen ? "true" : null });
    const errors = Object.entries(model.cases).map(([name, { error }]) =>
      element("td", error, { className: model === chosen && name === rank ? "chosen" : "" }),
    );
    row.append(element("th", model.label, { scope: "row" }), ...errors, element("td", model.mean));
    return row;
  });
  document.querySelector("#ranking tbody").replaceChildren(...rows);
}

async function show() {
  const experiment = choose(experimentBox, data.experiments);
  const set = choose(setBox, experiment.sets);
  const model = choose(modelBox, set.models);
  const rank = rankButtons.value;
  const shown = model.cases[rank];
  const panels = [...browser.querySelectorAll(".panel")];
  const turn = ++latest;
  browser.ariaBusy = "true";
  const pictures = await Promise.all(panels.map((panel) => unpack(data.pictures[shown.pictures[panel.dataset.panel]])));
  if (turn !== latest) return; // a later choice overtook this one
  panels.forEach((panel, i) => {
    const { scale } = panel.dataset;
    paint(panel.querySelector(".field canvas"), pictures[i], data.palettes[scale]);
    drawAxes(panel, pictures[i], experiment.axes, scale === "speed");
    drawScale(panel, set.limits[scale], data.palettes[scale]);
  });
  document.getElementById("reading").replaceChildren(
    `${model.label} on ${set.label}: the ${rank} is sample ${shown.sample}, with relative error `,
    element("strong", shown.error),
    ".",
  );
  listModels(set, model, rank);
  document.getElementById("about").textContent = `Experiment ${experiment.label}, ${experiment.about}.`;
  document.getElementById("browser-note").textContent = experiment.note;
  Object.assign(browser, { hidden: false, ariaBusy: "false" });
}

form.addEventListener("change", show);
await show();
