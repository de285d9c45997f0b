// Shows the page that the address names: #/SECTION/REST?QUERY.

import { filesPage } from "./files.js";
import { jobsPage } from "./jobs.js";
import { empty } from "./parts.js";
import { tablesPage } from "./tables.js";

const pages = new Map([["files", filesPage], ["jobs", jobsPage], ["tables", tablesPage]]);
const main = document.querySelector("main");
const notice = document.querySelector("#notice");
let turn = 0;
let timer;

function say(text) {
  notice.textContent = text;
  notice.hidden = !text;
}

const app = {
  say,
  showAgainSoon: () => (timer = setTimeout(show, 1000)),
  // Makes a handler that changes something, and then shows the result or the error.
  act: (change) => async (event) => {
    try {
      await change(event);
      say("");
    } catch (error) {
      say(error.message);
    }
    show();
  },
};

async function show() {
  const mine = ++turn;
  clearTimeout(timer);
  // Hadoop's own page has only a path there.
  if (location.pathname === "/explorer.html") history.replaceState(null, "", `/#/files${location.hash.slice(1)}`);
  const [, section, rest, query] = location.hash.match(/^#\/(files|jobs|tables)\/?([^?]*)\??(.*)/) ?? [, "files", "", ""];
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === `#/${section}/` ? "page" : null;
  }
  main.ariaBusy = "true";
  const parts = await pages.get(section)(rest, query, app).catch((error) => [empty(error.message)]);
  if (mine !== turn) return;
  main.replaceChildren(...parts.filter(Boolean));
  document.title = `${main.querySelector("h1")?.textContent ?? section} · tusk`;
  main.ariaBusy = "false";
}

addEventListener("hashchange", () => {
  say("");
  scrollTo(0, 0);
  show();
});
show();
