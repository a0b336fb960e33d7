// The lists of findings and of functions, and the search through both.

const bare = (name) => name.trim().replace(/^@/, "").replace(/^"(.*)"$/, "$1");

function makeSidebar() {
  const hasFiles = parts.some((part) => part.file !== parts[0].file);
  const titleOf = (home) => (hasFiles ? `${fileOf(home.part)}: ${home.title}` : home.title);
  for (const each of functions) {
    each.link = makeLink(each.isFunction ? "" : "other", each.hash, titleOf(each));
    Object.assign(each.link, { title: titleOf(each), tabIndex: -1 });
  }
  findings.forEach((each, number) => {
    const { part, severity, check, path: [[message, line]] } = each;
    const place = `line ${part.lines[line][SOURCE_LINE]} in ${titleOf(homeOf(part, line))}`;
    each.link = makeLink(severity, findingAddress(number), make("b", "", check || severity), make("span", "", place));
    Object.assign(each.link, { title: part.strings[message], tabIndex: number ? -1 : 0 });
  });
  search();
}

// The best match comes first: the name itself, then in another case, as a prefix, and anywhere.
function search() {
  const wanted = bare(byId("search").value);
  const lower = wanted.toLowerCase();
  const rank = ({ title, isFunction }) => {
    const name = bare(title).toLowerCase();
    const match = [bare(title) === wanted, name === lower, name.startsWith(lower), name.includes(lower)].indexOf(true);
    return match < 0 ? match : 2 * match + !isFunction;
  };
  const found = functions.map((each) => [rank(each), each.link]).filter(([each]) => each >= 0);
  setChildren(byId("functions"), found.sort(([a], [b]) => a - b).map(([, link]) => link)).scrollTop = 0;
  const links = findings.map((each) => each.link)
    .filter((link) => (link.textContent + link.title).toLowerCase().includes(lower));
  setChildren(byId("findings"), links).hidden = !links.length;
  byId("count").textContent = `${found.length} of ${plural(functions.length, "symbol")}`
    + (findings.length ? `, ${plural(links.length, "finding")}` : "");
}

// Each list is one stop for Tab, however long it is. The arrow keys move within it.
function markCurrentFunction() {
  for (const each of functions) {
    each.link.classList.toggle("current", each === view.home);
    each.link.tabIndex = each === view.home ? 0 : -1;
  }
  view.home.link.scrollIntoView({ block: "nearest" });
}

// A narrow window shows the lists only on request.
function openSidebar(isOpen) {
  document.body.classList.toggle("searching", isOpen);
  byId("menu").ariaExpanded = isOpen;
}
