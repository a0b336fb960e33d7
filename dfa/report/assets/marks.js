// The marks on a value's definition and uses, and on the lines that a fact or a finding names.

const HINT = "Click a value or a fact to see why it holds. Keys: arrows move, Enter asks, / searches.";

let marked = { values: new Set(), lines: new Set() };

function markRow(row) {
  row.classList.toggle("named", marked.lines.has(row.line));
  for (const link of row.querySelectorAll(".value")) {
    const value = link.values.find((each) => marked.values.has(each));
    const defines = value !== undefined && definitionOf(view.part, value) === row.line;
    link.classList.toggle("definition", defines);
    link.classList.toggle("use", value !== undefined && !defines);
  }
}

function mentionsOf(values) {
  const mentions = (line) => view.part.lines[line].some((each, at) => at >= FIRST_VALUE && values.has(each));
  return values.size ? view.lines.filter(mentions) : [];
}

// `from` is the line that stepping through the marks starts at.
function mark(values, lines, from) {
  const { part } = view;
  const old = marked;
  marked = { values: new Set(values), lines: new Set(lines), from };
  const mentions = mentionsOf(marked.values);
  marked.stops = values.length ? mentions : [...marked.lines].filter((line) => view.positions.has(line));
  const isChanged = values.length || lines.length || old.values.size || old.lines.size;
  if (isChanged) byId("code").querySelectorAll(".row").forEach(markRow);
  byId("steps").hidden = !marked.stops.length;
  byId("status").textContent = HINT;
  if (!mentions.length) return;
  const definition = definitionOf(part, values[0]);
  const uses = mentions.filter((line) => line !== definition);
  const places = shorten(uses.slice(0, 30).map((line) => part.lines[line][SOURCE_LINE]).join(", "), 60);
  const used = uses.length ? `used on line${uses.length > 1 ? "s" : ""} ${places}` : "not used";
  const name = values.length > 1 ? nameOf(part, values[0]).split("#")[0] : nameOf(part, values[0]);
  byId("status").textContent = `${name}: ${used}; defined by ${shorten(textOf(part, definition).trim(), LONGEST_LINE)}`;
}

// Marks what is under the pointer, or has the focus.
function markFor(target) {
  const element = target.closest(".value, .fact");
  if (!element || element === marked.element) return;
  const { line } = element.closest(".row");
  const named = linesNamed(view.home, element.words ?? "");
  if (element.values || named.length) mark(element.values ?? [], named, line);
  marked.element = element;
}

// Marks what the panel is about.
function restoreMarks() {
  mark(subject.values ?? [], subject.lines ?? [], parseAddress(location.hash).line);
}

function step(direction) {
  const kept = marked;
  const { stops, from, values } = kept;
  if (!stops.length) return;
  const at = stops.includes(from) ? stops.indexOf(from) + direction : Math.min(direction, 0);
  kept.from = stops.at(at % stops.length);
  const row = rowAt(kept.from);
  const link = [...row.querySelectorAll(".value")].find((each) => each.values.some((value) => values.has(value)));
  choose(kept.from);
  reveal(kept.from);
  kept.element = link;
  (link ?? row.firstChild).focus();
}
