// The rows of one function. They are made a chunk at a time, as they come into view.

const CHUNK = 100;
const ROW_HEIGHT = 20;
const LONGEST_LINE = 600;
const LONGEST_FACT = 160;
const TOKEN = /@?"[^"\\]*(?:\\.[^"\\]*)*"|%[\w$.-]+(?:#\d+|:\d+(?= =|,))?|[@^#!][\w$.-]+/g;

const hidden = new Set(); // The titles of the analyses that are unticked.
let view = null;

const indentOf = (text) => text.length - text.trimStart().length;

// `contexts` has the chosen calling context of each analysis, by its title.
function showFunction(home, contexts, expanded = new Set()) {
  const { part } = home;
  const lines = linesOf(home);
  view?.observer.disconnect();
  const observer = new IntersectionObserver(
    (seen) => seen.forEach((each) => each.isIntersecting && each.target.isConnected && fill(each.target)),
    { root: byId("code"), rootMargin: "1000px" });
  const analyses = part.analyses.filter((each) => !hidden.has(each.title));
  const never = new Set(analyses.flatMap((each) => each.contexts[contexts.get(each.title) - 1]?.[3] ?? []));
  const found = new Map();
  findings.forEach((each, number) => each.part === part && push(found, each.path[0][1], number));
  const indent = indentOf(textOf(part, lines[0]));
  view = { home, part, lines, analyses, contexts, expanded, never, found, indent, observer, chunks: [] };
  view.positions = new Map(lines.map((line, at) => [line, at]));
  showHeader();
  for (let start = 0; start < lines.length; start += CHUNK) {
    const chunk = make("div");
    chunk.lines = lines.slice(start, start + CHUNK);
    chunk.style.minHeight = chunk.lines.length * ROW_HEIGHT + "px";
    view.chunks.push(chunk);
    observer.observe(chunk);
  }
  setChildren(byId("code"), view.chunks).scrollTop = 0;
  fill(view.chunks[0]);
}

function redraw() {
  const { home, contexts, expanded, chosen } = view;
  const place = placeInListing();
  showFunction(home, contexts, expanded);
  choose(chosen);
  returnTo(place);
  remember();
}

function fill(chunk) {
  if (chunk && !chunk.firstChild) chunk.append(...chunk.lines.map(makeRow));
}

// The chunks beside it are made too, so that the row does not move when they come into view.
function rowAt(line) {
  const at = view.positions.get(line);
  const chunk = Math.floor(at / CHUNK);
  [chunk - 1, chunk, chunk + 1].forEach((each) => fill(view.chunks[each]));
  return view.chunks[chunk].children[at % CHUNK];
}

function choose(line) {
  byId("code").querySelector(".chosen")?.classList.remove("chosen");
  view.chosen = line;
  if (line !== undefined) rowAt(line).classList.add("chosen");
}

// Scrolling

const offsetOf = (element) => element.getBoundingClientRect().top - byId("code").getBoundingClientRect().top;

function isInView(element) {
  return offsetOf(element) + element.offsetHeight > 0 && offsetOf(element) < byId("code").clientHeight;
}

function firstRowInView() {
  const reachesView = (each) => offsetOf(each) + each.offsetHeight > 1;
  const chunk = view.chunks.find(reachesView) ?? view.chunks.at(-1);
  fill(chunk);
  return [...chunk.children].find(reachesView) ?? chunk.lastChild;
}

// A row and its distance from the top, which outlasts a change in the heights of rows.
function placeInListing() {
  const chosen = byId("code").querySelector(".chosen");
  const row = chosen && isInView(chosen) ? chosen : firstRowInView();
  return { line: row.line, offset: offsetOf(row) };
}

function returnTo({ line, offset }) {
  const distance = offsetOf(rowAt(line)) - offset;
  byId("code").scrollTop += distance;
}

function reveal(line) {
  const row = rowAt(line);
  const isTall = row.offsetHeight > byId("code").clientHeight;
  row.scrollIntoView({ block: isInView(row) || isTall ? "nearest" : "center" });
}

// Rows

function makeRow(line) {
  const fields = view.part.lines[line];
  const greyed = view.never.has(line) ? "unreachable" : ["", "dead", "unreachable"][fields[GREYED]];
  const number = makeLink("number", addressOf(view.home, line), fields[SOURCE_LINE] || "");
  Object.assign(number, { tabIndex: -1, ariaLabel: `Line ${fields[SOURCE_LINE] || "without a number"}` });
  const cells = view.analyses.map((each) => makeCell(each, line));
  const row = make("div", `row ${greyed}`, number, makeCode(line), make("div", "cells", ...cells));
  row.line = line;
  for (const each of view.found.get(line) ?? []) row.append(makeFinding(each));
  markRow(row);
  return row;
}

function makeFinding(number) {
  const { part, severity, check, path } = findings[number];
  return makeLink(`finding ${severity}`, findingAddress(number),
    make("b", "", severity), " ", part.strings[path[0][0]], check ? ` [${check}]` : "");
}

// Over all callers, a context's fact is shown only where it differs, as in the text format.
function makeCell(analysis, line) {
  const { part, home } = view;
  const cell = make("div", "cell");
  cell.dataset.title = analysis.title;
  const chosen = view.contexts.get(analysis.title) ?? 0;
  const remarks = remarksAt(analysis, line);
  const overall = new Set(remarks.filter((each) => !each.context).map((each) => each.text));
  for (const { text, entry, above, context } of remarks) {
    if (chosen ? context !== chosen : context && overall.has(text)) continue;
    const words = shorten(part.strings[text], LONGEST_FACT);
    const why = `fact.${part.analyses.indexOf(analysis)}.${entry}.${line}`;
    const fact = makeLink(above ? "fact above" : "fact", addressOf(home, line, entry === NO_ENTRY ? null : why), words);
    if (context && !chosen) fact.prepend(make("span", "context", `[${contextNumber(analysis, context)}] `));
    fact.words = part.strings[text];
    cell.append(fact, " ");
  }
  return cell;
}

// The values that each name on a line stands for. An op's later lines share those of its first.
function namesAt(line) {
  const { part } = view;
  const continues = (at) => part.lines[at].length === FIRST_VALUE && !part.lines[at][SOURCE_LINE];
  let first = line;
  while (part.lines[first - 1] && continues(first)) first--;
  if (view.named?.first !== first) {
    const names = new Map();
    for (const value of new Set(part.lines[first].slice(FIRST_VALUE))) {
      const name = nameOf(part, value);
      if (!names.has(name)) names.set(name, [value]);
      if (name.includes("#") && definitionOf(part, value) === first) push(names, name.split("#")[0] + ":", value);
    }
    view.named = { first, names };
  }
  return view.named.names;
}

function makeToken(token, line) {
  const { part, home } = view;
  if (token[0] === "%") {
    const values = namesAt(line).get(token.replace(/:\d+$/, ":"));
    if (!values) return null;
    const why = `value.${values[0]}` + (values.length > 1 ? `.${values.length}` : "");
    return Object.assign(makeLink("value", addressOf(home, line, why), token), { values });
  }
  if (aliasIn(part, token)) {
    const link = makeLink("alias", addressOf(home, line, `alias.${token}`), token);
    return Object.assign(link, { title: shorten(aliasIn(part, token), LONGEST_LINE) });
  }
  if (token[0] === "@") {
    const target = functionNamed(part, token);
    return target && target !== home ? makeLink("symbol", target.hash, token) : make("span", "symbol", token);
  }
  if (token[0] !== "^") return null;
  const block = blockNamed(token) ?? line;
  return block === line ? make("span", "label", token) : makeLink("label", addressOf(home, block), token);
}

// Regions may repeat a label, and then it links to none of them.
function blockNamed(token) {
  if (!view.labels) {
    view.labels = new Map();
    for (const line of view.lines) push(view.labels, /^\s*(\^[\w$.-]+)/.exec(textOf(view.part, line))?.[1], line);
  }
  const lines = view.labels.get(token);
  return lines?.length === 1 ? lines[0] : undefined;
}

// Nested modules may repeat a name, and then it links to none of them.
function functionNamed(part, token) {
  if (!part.byTitle) {
    part.byTitle = new Map();
    for (const each of functions) if (each.part === part) push(part.byTitle, each.title, each);
  }
  const named = part.byTitle.get(token.replaceAll('"', ""));
  return named?.length === 1 ? named[0] : null;
}

function makeCode(line) {
  const whole = textOf(view.part, line);
  const text = whole.trimStart();
  const isOpen = view.expanded.has(line);
  const element = decorate(make("div", "text"), isOpen ? text : text.slice(0, LONGEST_LINE), TOKEN,
    (token) => makeToken(token, line));
  element.style.setProperty("--indent", Math.max(indentOf(whole) - view.indent, 0));
  if (text.length > LONGEST_LINE) {
    const more = make("button", "more", isOpen ? "show less" : `… ${plural(text.length - LONGEST_LINE, "more character")}`);
    more.onclick = () => {
      view.expanded[isOpen ? "delete" : "add"](line);
      const other = makeCode(line);
      element.replaceWith(other);
      markRow(rowAt(line));
      other.lastChild.focus({ preventScroll: !isOpen });
    };
    element.append(more);
  }
  return element;
}
