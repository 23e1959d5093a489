import { gist, highlighted, placesView } from "./code.js";
import { emptyView, factsView, h, meter } from "./dom.js";
import { bytes, clock, duration, exact, percent } from "./format.js";
import { byCost, planView } from "./graph.js";
import { timelineView } from "./timeline.js";

const marks = { running: "●", succeeded: "✓", failed: "✕", canceled: "–" };

// listed returns the queries that match the filter, those running first.
export function listed({ overview, filter }) {
  const words = filter.toLowerCase().split(/\s+/);
  const matches = ({ text, state, session, places }) => words.every((word) => [text, state, session, places].join(" ").toLowerCase().includes(word));
  return overview.queries.filter(matches).sort((a, b) => (b.state === "running") - (a.state === "running"));
}

// shownPlan returns the plan and the operator that the user chose, or else the last plan and its costliest.
export function shownPlan({ query, planIndex, operator }) {
  const plan = query?.plans?.[planIndex] ?? query?.plans?.at(-1);
  return { plan, chosen: plan && (operator < plan.length ? operator : byCost(plan)[0]) };
}

export function queriesView(state) {
  const queries = listed(state);
  return h("main", { class: "queries", "data-key": "queries" },
    h("nav", { class: "list", "aria-label": "Queries" },
      h("input", { type: "search", id: "filter", placeholder: "Filter queries  ( / )", "aria-label": "Filter queries", autocomplete: "off" }),
      h("ol", null, queries.map((query) => itemView(query, query.id === state.query?.id, !state.query))),
      queries.length === 0 && state.filter && h("p", { class: "muted hint" }, "No query matches."),
      h("p", { class: "muted hint" }, h("kbd", null, "j"), " ", h("kbd", null, "k"), " queries · ", h("kbd", null, "p"), " plan · ", h("kbd", null, "f"), " fit")),
    h("div", { class: "content" }, timelineView(state.overview, state.query, state.pointer), detailView(state)));
}

const progressView = ({ progress }) =>
  meter(progress, { role: "progressbar", "aria-label": "Progress", "aria-valuenow": Math.round(100 * progress) });

function itemView(query, current, noneIsCurrent) {
  const running = query.state === "running";
  return h("li", { "data-key": query.id },
    h("a", { href: `#/queries/${query.id}`, "aria-current": current && "true", tabindex: current || noneIsCurrent ? 0 : -1 },
      h("span", { class: "line" },
        h("span", { class: `mark ${query.state}`, role: "img", "aria-label": query.state }, marks[query.state]),
        h("b", null, query.id), h("span", { class: "muted" }, clock(query.start)),
        h("span", { class: "end" }, running && `${percent(query.progress)} · `, duration(query.elapsed))),
      h("code", { class: "gist" }, gist(query.text)),
      running && progressView(query)));
}

function statementView(text, folded, foldable) {
  const long = text.length > 500 || text.split("\n").length > 5;
  return h("div", { class: folded && long ? "statement folded" : "statement" },
    h("pre", { tabindex: 0, "aria-label": "Statement" }, highlighted(text)),
    long && foldable && h("button", { "data-action": "expand", "aria-expanded": String(!folded) }, folded ? "More" : "Less"));
}

function detailView(state) {
  const { query } = state;
  if (!query && state.route.id) return emptyView(`Query ${state.route.id} is not kept`, "Only the most recent queries are.");
  if (!query) return emptyView("No queries yet", "Each query shows here as it runs, with its plan and where its time goes.");
  const running = query.state === "running";
  const { plan, chosen } = shownPlan(state);
  return h("article", { "data-key": query.id },
    h("header", null,
      h("h2", null, `Query ${query.id}`), h("span", { class: `pill ${query.state}` }, query.state, running && ` ${percent(query.progress)}`),
      running && h("button", { class: "cancel", "data-action": "cancel", "data-id": query.id }, "Cancel"),
      placesView(query.places),
      factsView({
        Elapsed: duration(query.elapsed), "Core time": duration(query.time), Rows: exact(query.rows), Memory: bytes(query.memory),
        Spilled: bytes(query.spilled), ...(query.session && { Session: h("a", { href: "#/sessions" }, query.session.slice(0, 8)) }),
      })),
    running && progressView(query),
    statementView(query.text.trim(), plan && !state.expanded, plan),
    query.failure && h("pre", { class: "failure", tabindex: 0 }, query.failure),
    query.plans?.length > 1 && h("div", { class: "plans" }, query.plans.map((other, index) =>
      h("button", { "data-action": "choosePlan", "data-index": index, "aria-pressed": String(other === plan) },
        `Plan ${index + 1} · ${duration(other.reduce((sum, { time }) => sum + time, 0))}`))),
    plan ? planView(plan, chosen, state.zoom) : emptyView(running ? "Planning" : "No plan", running ? "No operator has started yet." : "This statement ran no operators."));
}
