import { h, svg } from "./dom.js";
import { bytes, clock } from "./format.js";

// timelineView draws cores and memory, with the time of the chosen query shaded.
// pointer is how far along the charts the mouse is, if it is over them.
export function timelineView({ timeline, threads, memoryLimit }, query, pointer) {
  if (timeline.length < 2) return null;
  const [from, to] = [timeline[0].at, timeline.at(-1).at];
  const x = (time) => Math.min(Math.max((1000 * (time - from)) / (to - from), 0), 1000);
  const read = timeline.find((sample) => x(sample.at) >= 1000 * pointer) ?? timeline.at(-1);
  const start = query && Date.parse(query.start);
  const peak = (name) => Math.max(...timeline.map((sample) => sample[name]));

  const chart = (title, reading, top, topText, names) =>
    h("figure", { class: "chart" },
      h("figcaption", null, h("b", null, title), reading),
      svg("svg", { viewBox: "0 0 1000 100", preserveAspectRatio: "none", role: "img", "aria-label": `${title} over time` },
        query && svg("rect", { class: "during", x: x(start), width: x(start + query.elapsed / 1e6) - x(start) + 2, height: 100 }),
        names.map((name) => {
          const line = timeline.map((sample) => `${x(sample.at).toFixed(1)},${(99 - 97 * Math.min(sample[name] / top, 1)).toFixed(1)}`).join(" ");
          return svg("g", { class: name }, svg("polygon", { points: `0,100 ${line} 1000,100` }), svg("polyline", { points: line }));
        }),
        pointer !== undefined && svg("line", { x1: x(read.at), x2: x(read.at), y2: 100 })),
      h("div", { class: "axis muted" }, h("span", null, clock(from)), h("span", null, topText), h("span", null, clock(read.at))));

  const key = (name, text) => h("span", { class: `key ${name}` }, text);
  const most = Math.max(peak("process"), peak("reserved"));
  return h("section", { class: "timeline", "aria-label": "Timeline" },
    chart("Cores", key("cores", `${read.cores.toFixed(1)} of ${threads} busy`), threads, `peak ${peak("cores").toFixed(1)}`, ["cores"]),
    chart("Memory", [key("reserved", `${bytes(read.reserved)} of ${bytes(memoryLimit)} reserved`), key("process", `${bytes(read.process)} process`)],
      most, `peak ${bytes(most)}`, ["process", "reserved"]));
}
