import { h } from "./dom.js";
import { withoutFolders } from "./format.js";

const keywords = `all and as asc between by cache case create cross desc distinct drop else end except exists explain from
  full group having in inner insert intersect interval into is join lateral left like limit not null on options or order
  outer over overwrite partition replace right select set table temporary then union using values view when where with`;
const lexemes = new RegExp(
  String.raw`(?<comment>--.*|# .*|/\*[^]*?(?:\*/|$))|(?<string>'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\x60[^\x60]*\x60)` +
    String.raw`|(?<![.\w])(?:(?<keyword>${keywords.split(/\s+/).join("|")})|(?<number>\d[\d.]*))\b`,
  "gi",
);

// highlighted returns the pieces of a statement, as text and coloured spans.
export function highlighted(text) {
  const pieces = [];
  let done = 0;
  for (const match of text.matchAll(lexemes)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    pieces.push(text.slice(done, match.index), h("span", { class: kind }, match[0]));
    done = match.index + match[0].length;
  }
  return [...pieces, text.slice(done)];
}

// gist puts a statement on one line, without its comments unless it has nothing else.
export const gist = (text) =>
  withoutFolders((text.replace(/^\s*--.*| {2}# .*/gm, "").trim() || text).replaceAll("\n  .", ".").replace(/\s+/g, " "));

export const placesView = (places) =>
  (places ?? []).map((place) => h("code", { class: "place", title: place }, place.split("\n")[0].split(/[\\/]/).at(-1)));
