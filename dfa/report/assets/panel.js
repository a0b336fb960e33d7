// The panel below the listing, which answers the question in the address.

const OPENED_AT_ONCE = 40;
const ANSWERED_AT_ONCE = 10;

let subject = {}; // The `values` or the `lines` that the answer is about.

// Each gives the panel's content, or nothing if an edited address asks for what is not there.
const ANSWERS = {
  value(part, argument) {
    const [first, count = 1] = argument.split(".").map(Number);
    const values = [...part.values.slice(first, first + count).keys()].map((at) => first + at);
    if (!part.values[first] || !values.length) return null;
    subject = { values };
    return makeAnswers(values.map((value) => [part, value]));
  },
  asked(part) {
    subject = { values: part.asked };
    return makeAnswers(parts.flatMap((each) => each.asked.map((value) => [each, value])));
  },
  fact(part, argument) {
    const [number, entry, line] = argument.split(".").map(Number);
    const analysis = part.analyses[number];
    if (!analysis?.entries[entry] || !homeOf(part, line)) return null;
    const own = remarksAt(analysis, line).find((each) => each.entry === entry);
    subject = { lines: linesNamed(homeOf(part, line), part.strings[own?.text] ?? "") };
    return [make("h3", "", `Why: ${analysis.title}`, makePlace(part, line)), makeTree(part, analysis, entry)];
  },
  alias(part, name) {
    if (!aliasIn(part, name)) return null;
    const names = new Set([name]);
    for (const each of names) {
      for (const token of aliasIn(part, each).match(TOKEN)) {
        if (aliasIn(part, token) && names.size < OPENED_AT_ONCE) names.add(token);
      }
    }
    const { home, line } = parseAddress(location.hash);
    const link = (token) => aliasIn(part, token) && makeLink("alias", addressOf(home, line, `alias.${token}`), token);
    return [make("h3", "", `The definition of ${name}`),
      ...[...names].map((each) => decorate(make("p", "meaning"), aliasIn(part, each), TOKEN, link))];
  },
  finding(_, number) {
    if (!findings[Number(number)]) return null;
    const { part, severity, check, path } = findings[Number(number)];
    subject = { lines: path.map(([, line]) => line) };
    const steps = path.map(([message, line, origin]) =>
      make("li", "", makeCause(part, part.strings[message] + (origin ? ` (from ${origin})` : ""), line)));
    return [make("h3", severity, check ? `${severity}: ${check}` : severity), setChildren(make("ol"), steps)];
  },
};

function answer(part, why) {
  const [, kind, argument] = /^(\w*)\.?(.*)$/s.exec(why ?? "");
  question = why;
  subject = {};
  const content = (Object.hasOwn(ANSWERS, kind) && ANSWERS[kind](part, argument)) || [];
  if (!content.length) question = null;
  setChildren(byId("answers"), content).scrollTo(0, 0);
  byId("why").hidden = !question;
}

function makeAnswers(values) {
  return values.map(([part, value], at) => {
    const heading = make("h3", "", `Why: ${nameOf(part, value)}`, makePlace(part, definitionOf(part, value)));
    const section = make("details", "answer", make("summary", "", heading));
    section.ontoggle = () => {
      if (section.children.length > 1) return;
      for (const analysis of part.analyses.filter((each) => !hidden.has(each.title))) {
        const entry = analysis.entryOf[value];
        section.append(make("h4", "", analysis.title),
          entry === NO_ENTRY ? make("p", "meaning", "There is no fact here.") : makeTree(part, analysis, entry));
      }
    };
    section.open = at < ANSWERED_AT_ONCE;
    if (section.open) section.ontoggle();
    return section;
  });
}

// It opens breadth first, so that the nearest causes show however long the chain is.
function makeTree(part, analysis, entry) {
  const seen = new Set();
  const [fact, ...others] = analysis.entries[entry];
  const roots = (fact === NO_ENTRY ? others : [entry]).map((each) => makeBranch(part, analysis, each));
  const queue = [...roots];
  for (const each of queue) {
    if (seen.size < OPENED_AT_ONCE && !seen.has(each.entry)) {
      seen.add(each.entry);
      each.open = true;
      for (const child of each.grow()) queue.push(child);
    }
  }
  return setChildren(make("div"), roots);
}

function makeBranch(part, analysis, entry) {
  const [fact, ...causes] = analysis.entries[entry];
  const home = causes.length && homeOf(part, causes[0][1]);
  const link = (place) => home && placesIn(home).has(place)
    && makeLink("", addressOf(home, placesIn(home).get(place), question), place);
  const details = make("details", "", decorate(make("summary"), part.strings[fact] || "(nothing)", PLACE, link));
  details.entry = entry;
  details.ontoggle = details.grow = () => {
    if (details.children.length > 1) return [];
    return causes.flatMap(([reason, line, ...sources]) => {
      const cause = details.appendChild(make("div", "cause", makeCause(part, part.strings[reason], line)));
      return sources.map((each) => cause.appendChild(makeBranch(part, analysis, each)));
    });
  };
  return details;
}

function makeCause(part, reason, line) {
  const excerpt = make("code", "", shorten(textOf(part, line).trim(), LONGEST_FACT));
  return make("p", "", make("span", "", reason), makePlace(part, line), excerpt);
}

// A link to a line, which keeps the panel as it is.
function makePlace(part, line, why = question) {
  const home = homeOf(part, line);
  const source = part.lines[line][SOURCE_LINE];
  const title = home?.title ?? part.strings[part.elsewhere[line]];
  const words = source ? `line ${source} in ${title}` : `in ${title}`;
  return home ? makeLink("place", addressOf(home, line, why), words) : make("span", "place", words);
}
