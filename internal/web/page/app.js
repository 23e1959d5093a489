import { call, load, saved, SignedOut, signIn } from "./api.js";
import { emptyView, h, patch, svg } from "./dom.js";
import { exact } from "./format.js";
import { layOut, neighbour } from "./layout.js";
import { listed, queriesView, shownPlan } from "./queries.js";
import { cacheView, sessionsView, settingsView } from "./sessions.js";

const tabs = {
  queries: ["Queries", queriesView], sessions: ["Sessions", sessionsView], cache: ["Cached data", cacheView], settings: ["Settings", settingsView],
};
const state = { filter: "", zoom: 1 };
const find = (selector) => document.querySelector(selector);

function headerView({ overview, route, signedOut, offline }) {
  const shown = overview && !signedOut;
  return h("header", { class: "top" },
    h("h1", null, svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: "M12 0l3 9 9 3-9 3-3 9-3-9-9-3 9-3z" })), "Firesteel"),
    shown && h("nav", { "aria-label": "Views" },
      Object.entries(tabs).map(([name, [title]]) => h("a", { href: `#/${name}`, "aria-current": name === route.tab && "page" }, title))),
    shown && h("p", { class: "end muted" },
      h("b", null, overview.name),
      ["running", "succeeded", "failed", "canceled"].map((name) => overview.totals[name] > 0 && h("span", null, `${exact(overview.totals[name])} ${name}`)),
      h("span", null, saved ? "Saved profile" : `v${overview.version}`)),
    offline && h("span", { class: "pill failed", role: "status" }, "The server does not answer"));
}

const signInView = ({ refused }) =>
  h("main", { class: "sheet", "data-key": "sign-in" }, h("form", { class: "sign-in" },
    h("h2", null, "Sign in"),
    h("label", { for: "token" }, "Paste the server's token, or the whole sc:// URL that holds it."),
    h("input", { id: "token", type: "password", autocomplete: "off", required: "", autofocus: "" }),
    refused && h("p", { class: "failed", role: "alert" }, refused),
    h("button", null, "Sign in")));

function mainView() {
  if (state.signedOut) return signInView(state);
  const ready = state.route.tab === "queries" ? state.overview : state.sessions;
  return ready ? tabs[state.route.tab][1](state) : h("main", null, state.offline && emptyView("No answer", "This page keeps trying."));
}

function render(changes) {
  const before = find(".canvas");
  Object.assign(state, changes);
  patch(find("#app"), h("div", { id: "app" }, headerView(state), mainView()));
  if (find("#filter") && find("#filter").value !== state.filter) find("#filter").value = state.filter;
  if (find(".canvas") && find(".canvas") !== before) fit(0.7);
}

// fit zooms out until the whole plan shows, but no further than least.
function fit(least) {
  const [viewport, canvas] = [find(".viewport"), find(".canvas")];
  if (canvas) zoomTo(Math.max(least, Math.min(1, (viewport.offsetWidth - 2) / canvas.offsetWidth, (viewport.offsetHeight - 2) / canvas.offsetHeight)));
}

function zoomTo(zoom) {
  render({ zoom: Math.min(Math.max(zoom, 0.02), 1.5) });
  centre();
}

const chosenCard = () => find('.node[aria-pressed="true"]');

function centre() {
  const [viewport, node] = [find(".viewport"), chosenCard()];
  viewport?.scrollTo(
    (node.offsetLeft + node.offsetWidth / 2) * state.zoom - viewport.clientWidth / 2,
    (node.offsetTop + node.offsetHeight / 2) * state.zoom - viewport.clientHeight / 2);
}

let timer;
let latestRefresh = 0;

async function refresh() {
  clearTimeout(timer);
  const turn = ++latestRefresh;
  const changes = await fetched().catch((error) => (error instanceof SignedOut ? { signedOut: true, offline: false } : { offline: true }));
  if (turn !== latestRefresh) return;
  if ("query" in changes && changes.query?.id !== state.query?.id) Object.assign(changes, { operator: undefined, planIndex: undefined });
  render(changes);
  if (!saved && !state.signedOut && !document.hidden) timer = setTimeout(refresh, state.overview?.totals.running && !state.offline ? 500 : 1500);
}

async function fetched() {
  const changes = { overview: await load("overview"), signedOut: false, offline: false };
  if (state.route.tab !== "queries") return { ...changes, sessions: await load("sessions") };
  const watched = state.query?.state === "running" ? state.query.id : undefined;
  const id = state.route.id ?? watched ?? listed({ ...state, ...changes })[0]?.id;
  // One that has ended does not change, but a new server gives its number to another.
  const known = state.query?.id === id && !watched && changes.overview.queries.some(({ start }) => start === state.query?.start);
  return { ...changes, query: id && (known ? state.query : await load(`queries/${id}`)) };
}

async function enter(secret, refusal) {
  state.refused = await signIn(secret).then(() => "", () => refusal);
  await refresh();
}

function navigate() {
  const ticket = /^#ticket=(.*)/.exec(location.hash)?.[1];
  const [, tab, id] = location.hash.split("/");
  state.route = { tab: Object.hasOwn(tabs, tab) ? tab : "queries", id: Number(id) || undefined };
  if (!ticket) return refresh();
  history.replaceState(null, "", location.pathname);
  return enter(ticket, "That link works only once.");
}

// The page follows the newest query until the user does something with one.
function stay() {
  if (state.route.id || !state.query) return;
  state.route.id = state.query.id;
  history.replaceState(null, "", `#/queries/${state.query.id}`);
}

async function step(by) {
  const queries = listed(state);
  const next = queries[queries.findIndex(({ id }) => id === (state.route.id ?? state.query?.id)) + by];
  if (!next) return;
  history.replaceState(null, "", `#/queries/${next.id}`);
  await navigate();
  find(".list [aria-current]")?.focus();
}

function moveInPlan(key) {
  const { plan, chosen } = shownPlan(state);
  stay();
  render({ operator: neighbour(layOut(plan), chosen, key) ?? chosen });
  chosenCard().focus();
}

const actions = {
  choose: ({ index }) => render({ operator: Number(index) }),
  reveal(data) {
    actions.choose(data);
    zoomTo(Math.max(state.zoom, 0.7));
  },
  choosePlan({ index }) {
    render({ planIndex: Number(index), operator: undefined });
    fit(0.7);
  },
  cancel: ({ id }) => call(`queries/${id}/cancel`, "POST").then(refresh, refresh),
  expand: () => render({ expanded: !state.expanded }),
  zoomIn: () => zoomTo(state.zoom * 1.25),
  zoomOut: () => zoomTo(state.zoom / 1.25),
  fit: () => fit(0),
};

const shortcuts = {
  j: () => step(1), k: () => step(-1), p: () => chosenCard()?.focus(), "/": () => find("#filter")?.focus(),
  f: actions.fit, "+": actions.zoomIn, "=": actions.zoomIn, "-": actions.zoomOut,
};

function shortcut({ key, target }) {
  if (target.closest(".list") && (key === "ArrowDown" || key === "ArrowUp")) return () => step(key === "ArrowUp" ? -1 : 1);
  if (target.closest(".node") && key.startsWith("Arrow")) return () => moveInPlan(key);
  return target.closest("input") ? undefined : shortcuts[key];
}

addEventListener("keydown", (event) => {
  const act = find(".queries") && !event.ctrlKey && !event.metaKey && !event.altKey && shortcut(event);
  if (!act) return;
  event.preventDefault();
  act();
});
addEventListener("click", ({ target }) => {
  const data = target.closest("[data-action]")?.dataset;
  if (target.closest("article")) stay();
  if (data) actions[data.action](data);
});
addEventListener("pointermove", ({ target, clientX, buttons, movementX, movementY, pointerType }) => {
  if (buttons === 1 && pointerType === "mouse") target.closest?.(".viewport")?.scrollBy(-movementX, -movementY);
  if (target.closest?.(".cancel")) stay(); // so that it cannot become another query's button
  const chart = target.closest?.(".chart svg")?.getBoundingClientRect();
  if (chart || state.pointer !== undefined) render({ pointer: chart && (clientX - chart.left) / chart.width });
});
addEventListener("input", ({ target }) => target.id === "filter" && render({ filter: target.value }));
addEventListener("submit", (event) => {
  event.preventDefault();
  enter(find("#token").value.trim(), "That is not this server's token.");
});
addEventListener("hashchange", navigate);
document.addEventListener("visibilitychange", refresh);
navigate();
