// What the pages are built from. Text only ever becomes a text node, and never markup.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child !== null && child !== false));
  return made;
}

export const link = (href, text, className = "") => element("a", { href, className }, text);
export const button = (text, onclick) => element("button", { type: "button", onclick }, text);
export const bar = (...children) => element("div", { className: "bar" }, ...children);
export const faint = (text) => element("span", { className: "faint" }, text);
export const code = (text) => element("code", {}, text);
export const empty = (...children) => element("div", { className: "card empty" }, ...children);

// `classes` has the class of each column that needs one.
export function table(titles, rows, classes = {}) {
  const line = (tag, cells) =>
    element("tr", {}, cells.map((cell, i) => element(tag, { className: classes[i] ?? "" }, cell)));
  const head = element("thead", {}, line("th", titles));
  const body = element("tbody", {}, rows.map((cells) => line("td", cells)));
  return element("div", { className: "card" }, element("table", {}, head, body));
}

export function facts(pairs) {
  const items = pairs.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
  return element("dl", { className: "card" }, items);
}

export async function send(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("tusk does not answer. Is `tusk serve` still running?");
  });
  if (response.ok) return response;
  const isJson = response.headers.get("Content-Type") === "application/json";
  throw new Error(isJson ? (await response.json()).RemoteException.message : await response.text());
}

export const ask = async (url, options) => (await send(url, options)).json();

export const count = (number) => number.toLocaleString("en");

export function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return power === 0 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(1)} ${" KMGT"[power]}iB`;
}

// Swedish has ISO's order.
const clock = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "medium" });
export const time = (ms) => (Number(ms) < 1e14 ? clock.format(Number(ms)) : String(ms));

export const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0"));
