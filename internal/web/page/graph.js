import { placesView } from "./code.js";
import { emptyView, factsView, h, meter, svg } from "./dom.js";
import { bytes, duration, exact, percent, rowCount, withoutFolders } from "./format.js";
import { layOut } from "./layout.js";

const card = { width: 216, height: 66, across: 232, down: 90, margin: 20 };
const mostDrawn = 1500;

// byCost returns the positions of a plan's operators, costliest first.
export const byCost = (plan) => [...plan.keys()].sort((a, b) => plan[b].time - plan[a].time);

// planView shows a plan as a graph, beside the details of one operator and the costliest few.
export function planView(plan, chosen, zoom) {
  const total = plan.reduce((sum, operator) => sum + operator.time, 0) || 1;
  const order = byCost(plan);
  const context = { plan, chosen, costliest: plan[order[0]].time > 0 ? order[0] : undefined, share: (operator) => operator.time / total };
  return h("div", { class: "plan" },
    plan.length > mostDrawn
      ? emptyView(`${exact(plan.length)} operators`, "That is too many to draw. The costliest are listed.")
      : graphView(context, zoom),
    h("aside", { "aria-label": "Operators" }, operatorView(context), rankingView(context, order)));
}

function graphView(context, zoom) {
  const cells = layOut(context.plan);
  const corners = cells.map(({ row, column }) => ({ x: card.margin + column * card.across, y: card.margin + row * card.down }));
  const width = Math.max(...corners.map(({ x }) => x)) + card.width + card.margin;
  const height = Math.max(...corners.map(({ y }) => y)) + card.height + card.margin;
  const edges = context.plan.flatMap((operator, index) =>
    (operator.inputs ?? []).map((input) => edgeView(corners[input], corners[index], context.plan[input].rows, cells[input].parent !== index)));
  const tool = (action, label, text) => h("button", { "data-action": action, "aria-label": label, title: label }, text);
  return h("div", { class: "graph" },
    h("div", { class: "tools" }, tool("zoomOut", "Zoom out (-)", "−"), tool("zoomIn", "Zoom in (+)", "+"), tool("fit", "Fit the whole plan (f)", "Fit")),
    h("div", { class: "viewport", tabindex: -1, role: "group", "aria-label": "Plan. Rows flow upwards. Arrow keys move between operators." },
      h("div", { class: "extent", style: `width: ${width * zoom}px; height: ${height * zoom}px` },
        h("div", { class: "canvas", style: `width: ${width}px; height: ${height}px; scale: ${zoom}` },
          svg("svg", { width, height, "aria-hidden": "true" }, edges),
          corners.map((corner, index) => cardView(context, index, corner))))));
}

// An edge is thicker for more rows.
function edgeView(from, to, rows, shared) {
  const [x1, y1, x2, y2] = [from.x + card.width / 2, from.y, to.x + card.width / 2, to.y + card.height];
  const bend = shared ? 60 : card.down - card.height;
  return svg("path", {
    class: shared && "shared", "stroke-width": (1 + Math.log10(rows + 1) ** 2 / 10).toFixed(1),
    d: `M${x1},${y1} C${x1},${y1 - bend} ${x2},${y2 + bend} ${x2},${y2}`,
  });
}

// A scan of files is known by their name, which needs the room of their format and folders.
const briefDetail = ({ name, detail }) => (name === "Scan" ? withoutFolders(detail.replace(/^\w+ (?=\S*\/)/, "")) : detail);

function cardView({ plan, chosen, costliest, share }, index, { x, y }) {
  const operator = plan[index];
  return h("button", {
    class: `node${index === costliest ? " costliest" : ""}${operator.started ? "" : " waiting"}`,
    "data-action": "choose", "data-index": index, "aria-pressed": String(index === chosen), tabindex: index === chosen ? 0 : -1,
    style: `left: ${x}px; top: ${y}px; width: ${card.width}px; height: ${card.height}px`,
  },
    h("span", { class: "line" },
      h("b", null, operator.name), index === costliest && h("span", { class: "tag" }, "costliest"),
      h("span", { class: "end" }, operator.started && duration(operator.time))),
    h("code", { class: "clipped muted" }, briefDetail(operator).slice(0, 60) || "\u00a0"),
    h("span", { class: "line muted" },
      operator.started ? rowCount(operator.rows) : "not started",
      h("span", { class: operator.spilled ? "end spilled" : "end" },
        operator.spilled ? `${bytes(operator.spilled)} spilled` : operator.memory > 0 && bytes(operator.memory))),
    meter(share(operator)));
}

function operatorView({ plan, chosen, share }) {
  const operator = plan[chosen];
  return h("section", { class: "operator" },
    h("h3", null, operator.name, placesView(operator.places)),
    operator.detail && h("pre", { tabindex: 0 }, operator.detail.replace(/…(, …)+/g, "…")),
    factsView({
      "Own time": `${duration(operator.time)} · ${percent(share(operator))}`, "Rows out": exact(operator.rows),
      "Peak memory": bytes(operator.memory), Spilled: bytes(operator.spilled),
    }));
}

function rankingView({ plan, chosen, costliest, share }, order) {
  return h("section", { class: "ranking" },
    h("h3", null, "Where the time went"),
    order.slice(0, 8).filter((index) => share(plan[index]) >= 0.001).map((index) =>
      h("button", { class: index === costliest && "costliest", "data-action": "reveal", "data-index": index, "aria-pressed": String(index === chosen) },
        h("span", { class: "line" },
          h("span", { class: "clipped" }, h("b", null, plan[index].name), " ", h("span", { class: "muted" }, briefDetail(plan[index]).slice(0, 60))),
          h("span", { class: "end" }, percent(share(plan[index])))),
        meter(share(plan[index])))));
}
