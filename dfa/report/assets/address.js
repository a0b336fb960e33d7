// The address and the history. Every link on the page is an address, and `follow` shows one.
//
// An address is `#function?line=12&why=value.3`. `line` counts in the input file, and `row` stands
// in its place where that would not name one row. `why` is the question that the panel answers.
// A history entry also keeps what is too fine for an address: the scroll position and the settings.

let question = null;
let remembering = 0;

function nameFunctions() {
  const counts = new Map();
  for (const each of functions) {
    const name = encodeURIComponent(each.title.replace(/^@/, "").toWellFormed());
    counts.set(name, (counts.get(name) ?? 0) + 1);
    each.hash = "#" + name + (counts.get(name) > 1 ? `/${counts.get(name)}` : "");
  }
}

function rowsBySourceLine(home) {
  home.rows ??= new Map(linesOf(home).reverse().map((line) => [home.part.lines[line][SOURCE_LINE], line]));
  return home.rows;
}

function addressOf(home, line, why) {
  const fields = new URLSearchParams();
  if (line !== undefined) {
    const source = home.part.lines[line][SOURCE_LINE];
    if (source && rowsBySourceLine(home).get(source) === line) fields.set("line", source);
    else fields.set("row", line);
  }
  if (why) fields.set("why", why);
  return home.hash + (fields.size ? `?${fields}` : "");
}

function parseAddress(hash) {
  const [name, query] = hash.split("?");
  const home = functions.find((each) => each.hash === name);
  if (!home) return null;
  const fields = new URLSearchParams(query);
  const line = fields.has("row") ? Number(fields.get("row")) : rowsBySourceLine(home).get(parseInt(fields.get("line")));
  return { home, line: homeOf(home.part, line) === home ? line : undefined, why: fields.get("why") };
}

// What `--why` asked, or else the first finding, or else the first function that has facts.
function firstAddress() {
  const asking = parts.find((part) => part.asked.length);
  if (asking) {
    const line = definitionOf(asking, asking.asked[0]);
    return addressOf(homeOf(asking, line), line, "asked");
  }
  if (findings.length) return findingAddress(0);
  const hasFacts = (home) =>
    linesOf(home).some((line) => home.part.analyses.some((each) => remarksAt(each, line).length));
  const code = functions.filter((each) => each.isFunction);
  return (code.find(hasFacts) ?? functions.find(hasFacts) ?? code[0] ?? functions[0]).hash;
}

function findingAddress(number) {
  const { part, path } = findings[number];
  return addressOf(homeOf(part, path[0][1]), path[0][1], `finding.${number}`);
}

function remember() {
  clearTimeout(remembering);
  history.replaceState({ place: placeInListing(), hidden: [...hidden], contexts: [...view.contexts] }, "");
}

function rememberSoon() {
  clearTimeout(remembering);
  remembering = setTimeout(remember, 100);
}

function go(hash) {
  remember();
  if (hash !== location.hash) history.pushState(null, "", hash);
  else history.replaceState(null, "");
  follow();
  remember();
}

function follow() {
  clearTimeout(remembering);
  const saved = history.state;
  if (!parseAddress(location.hash)) history.replaceState(null, "", firstAddress());
  const { home, line, why } = parseAddress(location.hash);
  const moved = home !== view?.home;
  // Columns are a setting, which Back does not undo. A reload keeps them.
  if (!view) saved?.hidden.forEach((title) => hidden.add(title));
  if (why !== question || home.part !== view?.part) answer(home.part, why);
  if (moved) {
    showFunction(home, new Map(saved?.contexts));
    markCurrentFunction();
  }
  restoreMarks();
  choose(line);
  if (saved?.place && homeOf(home.part, saved.place.line) === home) returnTo(saved.place);
  else if (line !== undefined) reveal(line);
  else byId("code").scrollTop = 0;
}

function closePanel() {
  if (!question) return;
  const { home, line } = parseAddress(location.hash);
  const hadFocus = byId("why").contains(document.activeElement);
  history.replaceState(history.state, "", addressOf(home, line));
  answer(home.part, null);
  if (hadFocus) focusListing();
}
