import { ask, bar, code, count, element, empty, facts, faint, hex, link, size, table, time } from "./parts.js";

const MOST_COLUMNS = 24; // Past that, each cell has a line.
const chosenFormats = new Map(); // By table and column.
const strictUtf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

const bytesOf = (digits) => Uint8Array.from(digits.match(/../g) ?? [], (pair) => parseInt(pair, 16));

// Whatever is not printable is written as the shell writes it.
function asText(bytes, isCut) {
  try {
    const decoder = isCut ? new TextDecoder("utf-8", { fatal: true }) : strictUtf8;
    const text = decoder.decode(bytes, { stream: isCut });
    if (!/[\0-\x08\x0b-\x1f\x7f\\]/.test(text)) return text;
  } catch {
    // It is not UTF-8.
  }
  const isPlain = (byte) => byte >= 32 && byte < 127 && byte !== 92;
  return hex(bytes).map((pair, i) => (isPlain(bytes[i]) ? String.fromCharCode(bytes[i]) : `\\x${pair.toUpperCase()}`)).join("");
}

function shortestFloat(value) {
  const tries = Array.from({ length: 9 }, (_, i) => Number(value.toPrecision(i + 1)));
  return tries.find((near) => Math.fround(near) === value) ?? value;
}

// Each gives undefined for a size that no such number has.
const FORMATS = {
  text: asText,
  hex: (bytes) => hex(bytes).join(" "),
  int: (bytes) => ([1, 2, 4, 8].includes(bytes.length) ? BigInt.asIntN(8 * bytes.length, BigInt(`0x${hex(bytes).join("")}`)) : undefined),
  float(bytes) {
    const view = new DataView(bytes.buffer);
    if (bytes.length === 4) return shortestFloat(view.getFloat32(0));
    return bytes.length === 8 ? view.getFloat64(0) : undefined;
  },
};

function shown(digits, format, wholeSize = digits.length / 2) {
  const isCut = wholeSize > digits.length / 2;
  const value = FORMATS[format](bytesOf(digits), isCut);
  if (value === undefined) return faint(`${size(wholeSize)}, so no ${format}`);
  return element("div", { className: "value" }, String(value), isCut && faint(`… ${size(wholeSize)} in all`));
}

function rowsTable(found, showsTimes) {
  const formatOf = (column) => chosenFormats.get(`${found.name} ${column}`) ?? "text";
  const heading = (title, column) => {
    const options = Object.keys(FORMATS).map((name) => element("option", { selected: name === formatOf(column) }, name));
    const choice = element("select", { ariaLabel: `Show ${title} as` }, options);
    choice.onchange = () => {
      chosenFormats.set(`${found.name} ${column}`, choice.value);
      made.replaceWith(rowsTable(found, showsTimes));
    };
    return [title, choice];
  };
  const value = (cell, column) => {
    const text = Object.assign(shown(cell.value, formatOf(column), cell.size), { title: `Timestamp ${cell.time}` });
    return showsTimes ? element("div", {}, text, faint(time(cell.time))) : text;
  };
  const key = (row) => [shown(row.key, formatOf("key")), row.moreCells > 0 && faint(`${count(row.moreCells)} more cells are not shown`)];
  const nameOf = (column) => asText(bytesOf(column));
  const columns = [...new Set(found.rows.flatMap((row) => row.cells.map((cell) => cell.column)))].sort();
  const cellsIn = (row, column) => row.cells.filter((cell) => cell.column === column).map((cell) => value(cell, column));
  const made =
    columns.length <= MOST_COLUMNS
      ? table(
          [heading("Row", "key"), ...columns.map((column) => heading(nameOf(column), column))],
          found.rows.map((row) => [key(row), ...columns.map((column) => cellsIn(row, column))]),
        )
      : table(
          [heading("Row", "key"), "Column", heading("Value", "value")],
          found.rows.flatMap((row) => row.cells.map((cell, i) => [i === 0 && key(row), nameOf(cell.column), value(cell, "value")])),
        );
  return made;
}

function schema(found) {
  const listed = (attributes) => Object.entries(attributes).map((pair) => pair.join(" = ")).join(", ");
  const families = Object.entries(found.families).map(([name, attributes]) => [`Family ${name}`, listed({ VERSIONS: 1, ...attributes })]);
  return facts(listed(found.attributes) ? [...families, ["Table", listed(found.attributes)]] : families);
}

async function tablePage(name, query) {
  const found = await ask(`/api/table?name=${name}&${query}`);
  const asked = Object.fromEntries(new URLSearchParams(query));
  const address = (changes) => `#/tables/${name}?${new URLSearchParams({ ...asked, ...changes })}`;
  const prefix = element("input", { value: asked.prefix ?? "", placeholder: "Any byte as \\xNN" });
  const versions = element("input", { type: "number", min: 1, max: 100, value: asked.versions ?? 1 });
  const form = element(
    "form",
    { className: "bar" },
    element("label", {}, "Prefix ", prefix),
    element("label", {}, "Versions ", versions),
    element("button", {}, "Scan"),
    Boolean(asked.start) && link(address({ start: "" }), "First", "button"),
    found.next !== null && link(address({ start: found.next }), "Next", "button"),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    location.hash = address({ prefix: prefix.value, versions: versions.value, start: "" });
  };
  const heading = [bar(element("h1", {}, found.name)), schema(found)];
  if (!found.enabled) return [...heading, empty("This table is disabled.")];
  return [...heading, form, found.rows.length > 0 ? rowsTable(found, asked.versions > 1) : empty("There are no such rows.")];
}

async function listPage() {
  const rows = (await ask("/api/tables")).map((name) => [link(`#/tables/${encodeURIComponent(name)}`, name)]);
  return [
    bar(element("h1", {}, "Tables")),
    rows.length > 0 ? table(["Name"], rows) : empty("There are no tables. Make one with ", code("hbase shell"), " or ", code("tusk import"), "."),
  ];
}

export const tablesPage = (name, query) => (name ? tablePage(name, query) : listPage());
