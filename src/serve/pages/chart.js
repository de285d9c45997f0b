// Charts of results. Each has its own colours and font, so that it looks the same once saved.

import { ask, bar, button, count, element, faint } from "./parts.js";

const WIDTH = 900;
const COLOURS = ["#1f6f6b", "#c8622a", "#4a5fb0", "#8a8f2a"];
const INK = "#1c2527";

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function label(x, y, anchor, text) {
  // XML cannot hold these.
  const plain = text.replace(/[\0-\x1f\ufffe\uffff]/g, "\ufffd");
  return shape("text", { x, y, fill: INK, "text-anchor": anchor, "dominant-baseline": "middle" }, plain);
}

const scale = (low, high, from, to) => (value) => from + ((value - low) / (high - low || 1)) * (to - from);

// Round numbers that reach from `low` to `high`.
function ticks(low, high, least = 0) {
  const rough = Math.max((high - low) / 6, least) || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

function bars(points) {
  const values = points.map((point) => point.values[0]);
  const x = scale(Math.min(0, ...values), Math.max(0, ...values), 170, WIDTH - 90);
  const shapes = points.flatMap((point, i) => {
    const [left, right] = [x(0), x(values[i])].sort((a, b) => a - b);
    const y = 22 + 24 * i;
    const letters = [...point.label];
    return [
      label(160, y, "end", letters.length > 18 ? `${letters.slice(0, 17).join("")}…` : point.label),
      shape("rect", { x: left, y: y - 9, width: right - left, height: 18, rx: 2, fill: COLOURS[0] }),
      label(right + 6, y, "start", count(values[i])),
    ];
  });
  return [20 + 24 * points.length, shapes];
}

function lines(points) {
  const [top, bottom, left, right] = [36, 350, 80, WIDTH - 30];
  const values = points.flatMap((point) => point.values);
  const levels = ticks(Math.min(...values), Math.max(...values));
  const [first, last] = [points[0], points.at(-1)].map((point) => Number(point.label));
  const x = scale(first, last, left, right);
  const y = scale(levels[0], levels.at(-1), bottom, top);
  const grid = levels.flatMap((level) => [
    shape("line", { x1: left, x2: right, y1: y(level), y2: y(level), stroke: "#dfe4e5" }),
    label(left - 8, y(level), "end", count(level)),
  ]);
  const marks = ticks(first, last, 1).filter((mark) => mark >= first && mark <= last);
  const series = points[0].values.flatMap((_, i) => {
    const places = points.map((point) => [x(Number(point.label)), y(point.values[i])]);
    const dots = places.length > 150 ? [] : places.map(([cx, cy]) => shape("circle", { cx, cy, r: 3, fill: COLOURS[i] }));
    return [
      shape("polyline", { points: places.join(" "), fill: "none", stroke: COLOURS[i], "stroke-width": 2 }),
      ...dots,
      shape("rect", { x: left + 110 * i, y: 11, width: 14, height: 4, fill: COLOURS[i] }),
      label(left + 20 + 110 * i, 14, "start", `Column ${i + 2}`),
    ];
  });
  return [bottom + 32, [...grid, ...marks.map((mark) => label(x(mark), bottom + 16, "middle", String(mark))), ...series]];
}

function save(picture, name) {
  const file = new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });
  element("a", { href: URL.createObjectURL(file), download: `${name}.svg` }).click();
}

// Null unless a chart suits the result. A file that cannot be read says so in its preview.
export async function chartFor(query, name) {
  const chart = await ask(`/api/chart?${query}`).catch(() => null);
  if (!chart) return null;
  const [height, shapes] = (chart.asLines ? lines : bars)(chart.points);
  const whole = `${chart.isPartial ? "only the first " : ""}${count(chart.linesRead)} lines`;
  const caption = chart.points.length < chart.linesRead ? `The ${chart.points.length} largest of ${whole}` : `From ${whole}`;
  const picture = shape(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${height + 20}`, width: WIDTH, height: height + 20, role: "img", "font-family": "sans-serif", "font-size": 13 },
    shape("title", {}, caption),
    shape("rect", { width: WIDTH, height: "100%", fill: "#fff" }),
    ...shapes,
    ...(chart.isPartial ? [label(WIDTH / 2, height + 8, "middle", caption)] : []),
  );
  return element("figure", { className: "card" }, bar(faint(caption), button("Save as SVG", () => save(picture, name))), picture);
}
