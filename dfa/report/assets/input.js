// What the keys and the mouse do, and the start.

const ITEMS = "a:not(.number), button";
let asker = null; // The link in the listing that opened the panel.

function focusRow(line) {
  const row = rowAt(line);
  row.scrollIntoView({ block: "nearest" });
  (row.querySelector(ITEMS) ?? row.firstChild).focus();
}

function focusListing() {
  if (asker?.isConnected && asker.closest(".row").line === view.chosen) asker.focus();
  else focusRow(placeInListing().line);
}

function moveInListing(key) {
  const { lines, positions } = view;
  const focused = document.activeElement.closest("#code .row");
  const row = focused && isInView(focused) ? focused : null;
  const distance = { ArrowUp: -1, ArrowDown: 1 }[key];
  if (key === "Home" || key === "End") focusRow(lines.at(key === "Home" ? 0 : -1));
  else if (key.startsWith("Page")) {
    byId("code").scrollTop += (key === "PageUp" ? -1 : 1) * (byId("code").clientHeight - 2 * ROW_HEIGHT);
    byId("code").focus();
  } else if (!row) focusRow(placeInListing().line);
  else if (distance) focusRow(lines[positions.get(row.line) + distance] ?? row.line);
  else moveAmong(row.querySelectorAll(ITEMS), key === "ArrowLeft" ? -1 : 1);
}

function moveAmong(elements, distance) {
  const items = [...elements].filter((each) => each.checkVisibility());
  items[items.indexOf(document.activeElement) + distance]?.focus();
}

function onKey(event) {
  const { key, target } = event;
  if (event.altKey || event.metaKey || (event.ctrlKey && key !== "Home" && key !== "End")) return;
  const distance = { ArrowUp: -1, ArrowDown: 1 }[key];
  if (key === "Escape" && target.closest("nav")) {
    openSidebar(false);
    focusListing();
  } else if (key === "Escape") closePanel();
  else if (distance && target.closest("nav")) {
    openSidebar(true);
    moveAmong(document.querySelectorAll("#search, nav a"), distance);
  } else if (target === byId("search")) {
    if (key !== "Enter") return;
    (byId("functions").firstChild ?? byId("findings").firstChild)?.click();
  } else if (target.matches("select")) return;
  else if (key === "/") byId("search").select();
  else if (key === "n" || key === "p" || key === "N") step(key === "n" ? 1 : -1);
  else if (target.closest("#why")) {
    if (!distance) return;
    moveAmong(byId("answers").querySelectorAll("summary, a"), distance);
  } else if (/^(Arrow|Page|Home$|End$)/.test(key) && !event.shiftKey) moveInListing(key);
  else return;
  event.preventDefault();
}

// With a modifier the browser has the click, and opens the same address in a new tab.
function onClick(event) {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const [inListing, inSidebar] = [link.closest("#code"), link.closest("nav")];
  go(link.hash);
  if (inListing && link.isConnected) {
    asker = link;
    link.scrollIntoView({ block: "nearest" });
    // A click that came from a key has no count of clicks.
    if (question && !event.detail) byId("answers").focus();
  } else if (inSidebar || !link.isConnected) {
    openSidebar(false);
    byId(question && !event.detail ? "answers" : "code").focus();
  }
}

function start() {
  history.scrollRestoration = "manual";
  nameFunctions();
  makeSidebar();
  follow();
  makeToggles();
  const code = byId("code");
  // Scrolling brings other values under a pointer that has not moved, and they must not take the marks.
  code.onmousemove = (event) => markFor(event.target);
  code.addEventListener("focusin", (event) => markFor(event.target));
  code.onmouseleave = () => (subject.values || subject.lines) && restoreMarks();
  code.onscroll = rememberSoon;
  byId("previous").onclick = () => step(-1);
  byId("next").onclick = () => step(1);
  byId("close").onclick = closePanel;
  byId("menu").onclick = () => openSidebar(!document.body.classList.contains("searching"));
  byId("search").oninput = () => (openSidebar(true), search());
  document.onkeydown = onKey;
  document.onclick = onClick;
  window.onpopstate = follow;
  window.onbeforeunload = remember;
  window.onresize = () => {
    arrange();
    if (history.state?.place) returnTo(history.state.place);
  };
}

start();
