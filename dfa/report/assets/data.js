// The data that page.py wrote, and the look-ups on it.
//
// Each part of the data is one input. A number called "text" is an index into its `strings`, and
// one called "line" is an index into its `lines`.
//   functions  [title, is a function, [[first line, end line], ...]]
//   lines      [text, line and column in the file, 0 or 1 (dead) or 2 (unreachable), value, ...]
//   values     [text of the name, line of the definition]
//   aliases    [name, text of the definition]
//   findings   {severity, check, path: [[text of the message, line, source location], ...]}
//   elsewhere  for a cited line that no function lists, the text of its function's title
//   asked      the values that `--why` names
//   analyses   {title, remarks, contexts, entryOf (for each value), entries}
//     remarks  line, text, entry, is above the line, context (0 for all of them), ...
//     contexts [line of the function, text, [line of a call, ...], [unreachable line, ...]]
//     entries  [text of the fact, [text of the reason, line, entry, ...], ...], or
//              [NO_ENTRY, entry, ...] for an answer with several roots
// Everything that came from the input reaches the page as a text node, never as markup.

const [TEXT, SOURCE_LINE, SOURCE_COLUMN, GREYED, FIRST_VALUE] = [0, 1, 2, 3, 4];
const NO_ENTRY = -1;

const byId = (id) => document.getElementById(id);
const parts = JSON.parse(byId("data").textContent);
const functions = parts.flatMap((part) =>
  part.functions.map(([title, isFunction, runs]) => ({ part, title, isFunction, runs })));
const findings = parts.flatMap((part) => part.findings.map((each) => ({ part, ...each })));

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function makeLink(className, href, ...children) {
  return Object.assign(make("a", className, ...children), { href, draggable: false });
}

// `replaceChildren(...children)` overflows the stack when there are very many.
function setChildren(element, children) {
  element.replaceChildren();
  for (const child of children) element.append(child);
  return element;
}

function push(map, key, item) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(item);
}

const shorten = (text, most) => (text.length > most ? text.slice(0, most) + "…" : text);
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const fileOf = (part) => part.file.split("/").pop();
const textOf = (part, line) => part.strings[part.lines[line][TEXT]];
const nameOf = (part, value) => part.strings[part.values[value][0]];
const definitionOf = (part, value) => part.values[value][1];
const linesOf = ({ runs }) =>
  runs.flatMap(([first, end]) => Array.from({ length: end - first }, (_, at) => first + at));

// The function that lists a line. There is none if `--function` left it out.
function homeOf(part, line) {
  if (!part.homes) {
    part.homes = new Array(part.lines.length);
    for (const each of functions.filter((each) => each.part === part)) {
      for (const [first, end] of each.runs) part.homes.fill(each, first, end);
    }
  }
  return part.homes[line];
}

function remarksAt(analysis, line) {
  if (!analysis.byLine) {
    analysis.byLine = new Map();
    for (let at = 0; at < analysis.remarks.length; at += 5) push(analysis.byLine, analysis.remarks[at], at);
  }
  return (analysis.byLine.get(line) ?? []).map((at) => {
    const [, text, entry, above, context] = analysis.remarks.slice(at, at + 5);
    return { text, entry, above, context };
  });
}

// Facts name an op as "line:column". This gives the line of each such place in a function.
function placesIn(home) {
  home.places ??= new Map(linesOf(home).reverse().map((line) =>
    [home.part.lines[line].slice(SOURCE_LINE, SOURCE_COLUMN + 1).join(":"), line]));
  return home.places;
}
const PLACE = /\b[1-9]\d*:\d+\b/g;
const linesNamed = (home, text) => (text.match(PLACE) ?? []).flatMap((each) => placesIn(home).get(each) ?? []);

function aliasIn(part, name) {
  part.definitions ??= new Map(part.aliases);
  return part.strings[part.definitions.get(name)];
}

// Cuts a text into plain pieces and the elements that `elementFor` makes of a pattern's matches.
function decorate(element, text, pattern, elementFor) {
  let done = 0;
  for (const { 0: token, index } of text.matchAll(pattern)) {
    const made = elementFor(token);
    if (!made) continue;
    element.append(text.slice(done, index), made);
    done = index + token.length;
  }
  element.append(text.slice(done));
  return element;
}
