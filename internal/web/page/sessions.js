import { emptyView, h } from "./dom.js";
import { bytes, clock, exact } from "./format.js";

// A heading that starts with # is of a column of numbers.
function tableView(headings, rows) {
  const aligned = (column) => ({ class: headings[column].startsWith("#") && "number-column" });
  return h("table", null,
    h("thead", null, h("tr", null, headings.map((heading, column) => h("th", aligned(column), heading.replace("#", ""))))),
    h("tbody", null, rows.map((cells) => h("tr", null, cells.map((cell, column) => h("td", aligned(column), cell))))));
}

const codeView = (text) => h("code", null, text);
const sheetView = (key, ...content) => h("main", { class: "sheet", "data-key": key }, content);
const sessionName = ({ id }) => h("code", { title: id }, id.slice(0, 8));

export function sessionsView({ sessions: { open }, overview }) {
  if (open.length === 0) return sheetView("sessions", emptyView("No open sessions", "A session shows here once its client has made a call."));
  const count = (session, chosen) => overview.queries.filter((query) => (query.session ?? session.id) === session.id && chosen(query)).length;
  return sheetView("sessions", h("h2", null, "Sessions"),
    tableView(["Session", "Application", "User", "Last call", "#Running", "#Recent queries", "#Cached results"], open.map((session) => [
      codeView(session.id), session.settings["spark.app.name"] || overview.name || "–", session.user || "–", session.lastCall ? clock(session.lastCall) : "–",
      count(session, ({ state }) => state === "running"), count(session, () => true), session.cached?.length ?? 0,
    ])));
}

export function cacheView({ sessions: { open } }) {
  const rows = open.flatMap((session) => (session.cached ?? []).map((cached) => [
    sessionName(session), codeView(cached.sources?.join(", ")), cached.filled ? codeView(cached.columns?.join(", ")) : "Not computed yet",
    cached.level, ...(cached.filled ? [exact(cached.rows), bytes(cached.memory), bytes(cached.disk)] : ["", "", ""]),
  ]));
  if (rows.length === 0) return sheetView("cache", emptyView("Nothing is cached", "The results of ", codeView("df.cache()"), " and ", codeView("CACHE TABLE"), " show here."));
  return sheetView("cache", h("h2", null, "Cached data"), tableView(["Session", "Reads", "Columns", "Level", "#Rows", "#In memory", "#On disk"], rows));
}

export function settingsView({ sessions: { settings, open }, overview }) {
  const group = (title, values) => Object.keys(values).length > 0 && h("section", { class: "settings" }, h("h2", null, title),
    tableView(["Setting", "Value"], Object.entries(values).map((pair) => pair.map(codeView))));
  return sheetView("settings",
    group("Engine", { "--threads": overview.threads, "--memory-limit": bytes(overview.memoryLimit), ...settings }),
    open.map((session) => group(["Changed by session ", sessionName(session)], session.settings)));
}
