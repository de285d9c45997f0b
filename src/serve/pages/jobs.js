import { chartFor } from "./chart.js";
import { ask, bar, code, count, element, empty, facts, link, table, time } from "./parts.js";

const total = (job) => job.phases.reduce((sum, phase) => sum + phase.ms, 0);

function duration(ms) {
  if (ms < 1000) return `${ms} ms`;
  return ms < 60000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(ms / 60000)} min ${Math.floor(ms / 1000) % 60} s`;
}

function state(job) {
  if (job.state !== "running") return element("span", { className: job.state }, job.state);
  // A phase of unknown size has a bar with no value.
  const known = job.percent < 0 ? {} : { max: 100, value: job.percent };
  return element("span", {}, element("progress", known), ` ${job.phases.at(-1).name}`);
}

function output(job) {
  if (job.outputLink) return link(`#/files${job.outputLink}`, job.output);
  if (job.output.startsWith("table:")) return link(`#/tables/${encodeURIComponent(job.output.slice(6))}`, job.output);
  return job.output === "-" ? "Standard output" : job.output;
}

async function listPage(app) {
  const jobs = await ask("/api/jobs");
  app.showAgainSoon();
  const rows = jobs.map((job) => [link(`#/jobs/${job.key}`, code(job.command)), state(job), time(job.started), duration(total(job))]);
  return [
    bar(element("h1", {}, "Jobs")),
    rows.length > 0
      ? table(["Command", "State", "Started", "Time"], rows, { 0: "wide", 3: "number" })
      : empty("No job has run yet. Try ", code("tusk wordcount IN OUT"), "."),
  ];
}

async function jobPage(key, app) {
  const job = await ask(`/api/job?job=${key}`);
  if (job.state === "running") app.showAgainSoon();
  const phases = job.phases.map((phase) => [phase.name, duration(phase.ms), element("progress", { max: total(job) || 1, value: phase.ms })]);
  const counters = job.counters.map(([group, name, value]) => [group, name, count(BigInt(value))]);
  return [
    bar(element("h1", {}, job.id || "A job that did not start")),
    facts([["Command", code(job.command)], ["State", state(job)], ["Started", time(job.started)], ["Time", duration(total(job))], ["Output", output(job)]]),
    job.error && element("pre", { className: "card failed" }, job.error),
    job.state === "succeeded" && (await chartFor(`job=${key}`, job.id)),
    element("h2", {}, "Phases"),
    table(["Phase", "Time", "Share"], phases, { 1: "number", 2: "wide" }),
    counters.length > 0 && element("h2", {}, "Counters"),
    counters.length > 0 && table(["Group", "Counter", "Value"], counters, { 1: "wide", 2: "number" }),
  ];
}

export const jobsPage = (key, _, app) => (key ? jobPage(key, app) : listPage(app));
