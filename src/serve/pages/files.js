// Folders and files. A path is kept percent-encoded, since its bytes need not be UTF-8.

import { chartFor } from "./chart.js";
import { ask, bar, button, code, count, element, empty, faint, hex, link, send, size, table, time } from "./parts.js";

const PREVIEW_BYTES = 32768;

const address = (path) => `#/files${path}`;
const webHdfs = (path, operation) => `/webhdfs/v1${path}?op=${operation}`;
const child = (folder, name) => `${folder.replace(/\/$/, "")}/${encodeURIComponent(name)}`;

function decoded(name) {
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

function title(path) {
  const names = path.split("/").filter(Boolean);
  const steps = names.flatMap((name, i) => [
    i > 0 && faint("/"),
    link(address(`/${names.slice(0, i + 1).join("/")}`), decoded(name)),
  ]);
  return element("h1", {}, link(address("/"), "hdfs:///"), steps);
}

function permissions(file) {
  const letters = [..."rwxrwxrwx"].map((letter, i) => (file.mode & (256 >> i) ? letter : "-"));
  return (file.isFolder ? "d" : "-") + letters.join("");
}

function checkedName(name) {
  if (name.includes("/") || name === "." || name === "..") throw new Error(`"${name}" cannot be a name.`);
  return name;
}

async function upload(folder, files, app) {
  for (const file of files) {
    app.say(`Uploading ${file.name}…`);
    const path = child(folder.link, file.name);
    const exists = await send(webHdfs(path, "GETFILESTATUS")).then(() => true, () => false);
    if (exists && !confirm(`Replace ${file.name}?`)) continue;
    await send(webHdfs(path, `CREATE&data=true&overwrite=${exists}`), { method: "PUT", body: file });
  }
}

async function makeFolder(folder) {
  const name = prompt("Name of the new folder");
  if (name) await send(webHdfs(child(folder.link, checkedName(name)), "MKDIRS"), { method: "PUT" });
}

async function rename(folder, file) {
  const name = prompt("New name", file.name);
  if (!name || name === file.name) return;
  const destination = child(folder.link, checkedName(name));
  await send(webHdfs(file.link, `RENAME&renameoptions=NONE&destination=${destination}`), { method: "PUT" });
}

async function remove(file) {
  if (!confirm(`Delete ${file.name}${file.isFolder ? " and all that it holds" : ""}, for good?`)) return;
  await send(webHdfs(file.link, `DELETE&recursive=${file.isFolder}`), { method: "DELETE" });
}

function pager(folder) {
  const { earlier, later, files } = folder;
  if (earlier + later === 0) return null;
  const after = (name) => `${address(folder.link)}?after=${name}`;
  const skip = element("input", { placeholder: "Skip to a name", ariaLabel: "Skip to a name" });
  skip.onchange = () => {
    // Just before that name.
    const letters = [...skip.value];
    const last = letters.pop()?.codePointAt(0);
    const before = last ? `${letters.join("")}${String.fromCodePoint(last - 1)}\u{10ffff}` : "";
    location.hash = after(encodeURIComponent(before.toWellFormed()));
  };
  const range = files.length > 0 ? `${count(earlier + 1)} to ${count(earlier + files.length)}` : "None";
  return bar(
    faint(`${range} of ${count(earlier + files.length + later)}`),
    earlier > 0 && link(address(folder.link), "First", "button"),
    later > 0 && link(after(files.at(-1).link.split("/").pop()), "Next", "button"),
    skip,
  );
}

async function folderPage(folder, app) {
  const chooser = element("input", { type: "file", multiple: true, hidden: true });
  chooser.onchange = app.act(() => upload(folder, chooser.files, app));
  const rows = folder.files.map((file) => [
    link(address(file.link), file.name + (file.isFolder ? "/" : "")),
    file.isFolder ? "" : size(file.size),
    time(file.modified),
    file.owner,
    code(permissions(file)),
    [button("Rename", app.act(() => rename(folder, file))), button("Delete", app.act(() => remove(file)))],
  ]);
  const isResult = folder.files.some((file) => file.name === "_SUCCESS");
  return [
    bar(title(folder.link), button("New folder", app.act(() => makeFolder(folder))), button("Upload", () => chooser.click()), chooser),
    isResult && (await chartFor(`path=${folder.link}`, folder.name)),
    pager(folder),
    rows.length + folder.earlier > 0
      ? table(["Name", "Size", "Modified", "Owner", "Mode", ""], rows, { 0: "wide", 1: "number" })
      : empty("This folder is empty. Upload a file, or run ", code("hdfs dfs -put"), "."),
  ];
}

function asText(bytes) {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[hex(bytes.subarray(0, 2)).join("")];
  if (encoding || !bytes.includes(0)) return new TextDecoder(encoding).decode(bytes, { stream: true });
  const lines = [];
  for (let at = 0; at < bytes.length; at += 32) {
    lines.push(`${at.toString(16).padStart(4, "0")}  ${hex(bytes.subarray(at, at + 32)).join(" ")}`);
  }
  return lines.join("\n");
}

async function preview(file) {
  const response = await send(`/api/preview?path=${file.link}&bytes=${PREVIEW_BYTES + 1}`);
  const bytes = new Uint8Array(await response.arrayBuffer());
  if (bytes.length === 0) return [empty("This file is empty.")];
  return [
    bytes.length > PREVIEW_BYTES && bar(faint(`The first ${size(PREVIEW_BYTES)} of its contents`)),
    element("pre", { className: "card" }, asText(bytes.subarray(0, PREVIEW_BYTES))),
  ];
}

async function filePage(file) {
  const [chart, text] = await Promise.all([
    chartFor(`path=${file.link}`, file.name),
    preview(file).catch((error) => [empty(error.message)]),
  ]);
  const about = faint(`${size(file.size)}, ${time(file.modified)}`);
  return [bar(title(file.link), about, link(webHdfs(file.link, "OPEN"), "Download", "button")), chart, ...text];
}

export async function filesPage(path, query, app) {
  const found = await ask(`/api/files?path=/${path.replace(/[+&]/g, encodeURIComponent)}&${query}`);
  return found.isFolder ? folderPage(found, app) : filePage(found);
}
