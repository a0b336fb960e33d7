"use strict";
// Each part of the data is one input. A number called "text" is an index into its `strings`.
//   functions  [title, [[first line, end line], ...]]
//   lines      [text, line in the file, 0 or 1 (dead) or 2 (unreachable), value, ...]
//   values     [text of the name, line of the definition]
//   analyses   {title, remarks: line, text, entry, is above the line, ..., entryOf, entries}
//   entries    [text of the fact, [text of the reason, line, entry, ...], ...]
// Everything that came from the input reaches the page as a text node, never as markup.

const CHUNK = 100; // Rows are made a chunk at a time, as they come into view.
const ROW_HEIGHT = 20;
const LONGEST_LINE = 600;
const LONGEST_FACT = 160;
const OPENED_AT_ONCE = 40;
const TOKEN = /"(?:[^"\\]|\\.)*"|%[\w$.-]+(?:#\d+)?|[@^][\w$.-]+/g;

const byId = (id) => document.getElementById(id);
const parts = JSON.parse(byId("data").textContent);
const functions = parts.flatMap((part) =>
  part.functions.map(([title, runs]) => ({ part, title, runs })));
const hidden = new Set();
let view = null;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

const shorten = (text, most) => (text.length > most ? text.slice(0, most) + "…" : text);
const indentOf = (text) => text.length - text.trimStart().length;

function push(map, key, item) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(item);
}

function remarksByLine(analysis) {
  if (!analysis.byLine) {
    analysis.byLine = new Map();
    for (let at = 0; at < analysis.remarks.length; at += 4) {
      push(analysis.byLine, analysis.remarks[at], analysis.remarks.slice(at + 1, at + 4));
    }
  }
  return analysis.byLine;
}

// The listing

function show(chosen) {
  const { part, title, runs } = chosen;
  const lines = runs.flatMap(([first, end]) => Array.from({ length: end - first }, (_, at) => first + at));
  const mentions = new Map();
  for (const line of lines) {
    for (const value of new Set(part.lines[line].slice(3))) push(mentions, value, line);
  }
  view?.chosen.link.classList.remove("current");
  view?.observer.disconnect();
  const observer = new IntersectionObserver(
    (seen) => seen.forEach((each) => each.isIntersecting && fill(each.target)),
    { root: byId("code"), rootMargin: "1000px" });
  const analyses = part.analyses.filter((each) => !hidden.has(each.title));
  const indent = indentOf(part.strings[part.lines[lines[0]][0]]);
  view = { chosen, part, lines, mentions, analyses, indent, observer, chunks: [] };
  chosen.link.classList.add("current");
  chosen.link.scrollIntoView({ block: "nearest" });
  byId("title").textContent = title;
  const facts = analyses.map((each) => ` minmax(0, ${each.entryOf ? 1 : 1.6}fr)`).join("");
  document.body.style.setProperty("--columns", `64px minmax(0, 2.6fr)${facts}`);
  byId("heads").replaceChildren(make("div", "number", "line"), make("div", "", "IR"),
    ...analyses.map((each) => make("div", "", each.title)));
  byId("code").replaceChildren();
  for (let start = 0; start < lines.length; start += CHUNK) {
    const chunk = make("div");
    chunk.lines = lines.slice(start, start + CHUNK);
    chunk.style.minHeight = chunk.lines.length * ROW_HEIGHT + "px";
    view.chunks.push(chunk);
    byId("code").append(chunk);
    observer.observe(chunk);
  }
  byId("code").scrollTop = 0;
  fill(view.chunks[0]);
}

function fill(chunk) {
  if (chunk && !chunk.firstChild) chunk.append(...chunk.lines.map(row));
}

function row(line) {
  const { part, analyses } = view;
  const [, source, greyed] = part.lines[line];
  const element = make("div", "row " + ["", "dead", "unreachable"][greyed],
    make("div", "number", source || ""), code(line));
  for (const analysis of analyses) {
    const cell = element.appendChild(make("div"));
    for (const [text, entry, above] of remarksByLine(analysis).get(line) ?? []) {
      const fact = make("span", above ? "fact above" : "fact", shorten(part.strings[text], LONGEST_FACT));
      fact.onclick = () => explain(part, [[analysis, entry]]);
      cell.append(fact, " ");
    }
  }
  return element;
}

// The values that a line may name. An op's later lines share those of its first.
function namesAt(line) {
  const { lines, values, strings } = view.part;
  let first = line;
  while (first > 0 && lines[first - 1] && lines[first].length === 3 && !lines[first][1]) first--;
  if (view.named?.first !== first) {
    const names = new Map();
    for (const value of lines[first].slice(3).reverse()) {
      const name = strings[values[value][0]];
      names.set(name.split("#")[0], value).set(name, value);
    }
    view.named = { first, names };
  }
  return view.named.names;
}

function code(line) {
  const whole = view.part.strings[view.part.lines[line][0]];
  const text = shorten(whole.trimStart(), LONGEST_LINE);
  const element = make("div", "text");
  element.style.paddingLeft = `min(${Math.max(indentOf(whole) - view.indent, 0) + 3}ch, 50%)`;
  let done = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const value = token[0] === "%" ? namesAt(line).get(token) : undefined;
    const kind = value !== undefined ? "value" : { "@": "symbol", "^": "label" }[token[0]];
    if (!kind) continue;
    const span = make("span", kind, token);
    if (value !== undefined) Object.assign(span.dataset, { value, line });
    element.append(text.slice(done, index), span);
    done = index + token.length;
  }
  element.append(text.slice(done));
  return element;
}

const homeOf = (part, line) => functions.find((each) =>
  each.part === part && each.runs.some(([first, end]) => first <= line && line < end));

function reveal(part, line) {
  const home = homeOf(part, line);
  if (home !== view.chosen) {
    history.pushState(null, "", home.link.hash);
    show(home);
  }
  const at = view.lines.indexOf(line);
  const chunk = Math.floor(at / CHUNK);
  [chunk - 1, chunk, chunk + 1].forEach((each) => fill(view.chunks[each]));
  document.querySelector(".chosen")?.classList.remove("chosen");
  const element = view.chunks[chunk].children[at % CHUNK];
  element.classList.add("chosen");
  element.scrollIntoView({ block: "center" });
}

// Definitions and uses

function highlight(value) {
  const { part, mentions } = view;
  const [name, definition] = part.values[value];
  for (const span of document.querySelectorAll(".definition, .use")) span.className = "value";
  for (const span of document.querySelectorAll(`[data-value="${value}"]`)) {
    span.classList.add(Number(span.dataset.line) === definition ? "definition" : "use");
  }
  const uses = mentions.get(value).filter((line) => line !== definition);
  const places = shorten(uses.map((line) => part.lines[line][1]).join(", "), 60);
  const used = uses.length ? `used on line${uses.length > 1 ? "s" : ""} ${places}` : "not used below";
  byId("status").textContent =
    `${part.strings[name]}: ${used}; defined by ${part.strings[part.lines[definition][0]].trim()}`;
}

// Explanations

function explainValue(part, value) {
  const sparse = part.analyses.filter((each) => each.entryOf && !hidden.has(each.title));
  if (sparse.length) explain(part, sparse.map((each) => [each, each.entryOf[value]]));
}

function explain(part, questions) {
  byId("answers").replaceChildren();
  for (const [analysis, entry] of questions) {
    // Breadth first, so that the nearest causes are open however long the chain is.
    const seen = new Set();
    const queue = [branch(part, analysis, entry)];
    byId("answers").append(make("h3", "", `Why: ${analysis.title}`), queue[0]);
    for (const each of queue) {
      if (seen.size < OPENED_AT_ONCE && !seen.has(each.entry)) {
        seen.add(each.entry);
        each.open = true;
        for (const child of each.grow()) queue.push(child);
      }
    }
  }
  byId("why").hidden = false;
  byId("answers").scrollTo(0, 0);
}

function branch(part, analysis, entry) {
  const [fact, ...causes] = analysis.entries[entry];
  const details = make("details", "", make("summary", "", part.strings[fact]));
  details.entry = entry;
  details.ontoggle = details.grow = () => {
    if (details.children.length > 1) return [];
    return causes.flatMap(([reason, line, ...sources]) => {
      const [text, source] = part.lines[line];
      const link = make("a", "", `line ${source || "?"}`);
      if (homeOf(part, line)) {
        link.href = "#";
        link.onclick = () => (reveal(part, line), false);
      }
      const excerpt = make("code", "", shorten(part.strings[text].trim(), LONGEST_FACT));
      const cause = details.appendChild(make("div", "cause", make("p", "", part.strings[reason], link, excerpt)));
      return sources.map((each) => cause.appendChild(branch(part, analysis, each)));
    });
  };
  return details;
}

// The list of functions, and the start

function search() {
  const wanted = byId("search").value.trim().toLowerCase();
  const found = functions.filter((each) => !(each.link.hidden = !each.title.toLowerCase().includes(wanted)));
  byId("count").textContent = `${found.length} of ${functions.length}`;
  return found;
}

function follow() {
  const code = functions.find((each) => each.title[0] === "@") ?? functions[0];
  const chosen = functions.find((each) => each.link.hash === location.hash) ?? code;
  if (chosen !== view?.chosen) show(chosen);
}

function start() {
  document.title = `${parts[0].file} – dfa`;
  byId("file").textContent = parts[0].file.split("/").pop();
  byId("file").title = parts[0].file;
  const counts = new Map();
  for (const each of functions) {
    const count = (counts.get(each.title) ?? 0) + 1;
    counts.set(each.title, count);
    each.link = byId("functions").appendChild(make("a", "", each.title));
    each.link.title = each.title;
    each.link.href = "#" + encodeURIComponent(each.title.replace(/^@/, "")) + (count > 1 ? `/${count}` : "");
  }
  for (const { title } of parts[0].analyses) {
    const box = Object.assign(make("input"), { type: "checkbox", checked: true });
    box.onchange = () => {
      const top = byId("code").scrollTop;
      hidden[box.checked ? "delete" : "add"](title);
      show(view.chosen);
      byId("code").scrollTop = top;
    };
    byId("toggles").append(make("label", "", box, title));
  }
  const onValue = (act) => ({ target }) => {
    if (target.dataset.value) act(Number(target.dataset.value));
  };
  byId("code").onmouseover = onValue(highlight);
  byId("code").onclick = onValue((value) => explainValue(view.part, value));
  byId("search").oninput = search;
  byId("search").onkeydown = ({ key }) => {
    if (key === "Enter") search()[0]?.link.click();
  };
  byId("close").onclick = () => (byId("why").hidden = true);
  document.onkeydown = (event) => {
    if (event.key === "Escape") byId("why").hidden = true;
    if (event.key === "/" && event.target !== byId("search")) {
      event.preventDefault();
      byId("search").select();
    }
  };
  window.onhashchange = follow;
  search();
  follow();
  const asking = parts.find((part) => part.asked.length);
  if (asking) {
    explainValue(asking, asking.asked[0]);
    reveal(asking, asking.values[asking.asked[0]][1]);
  }
}

start();
