// What stands above the listing: the title, the calling contexts, and the columns with their widths.

const NARROWEST_CODE = 50; // These widths are in characters.
const NARROWEST_COLUMN = 24;
const WIDEST_COLUMN = 46;
const MOST_CALLERS = 6;

function showHeader() {
  Object.assign(byId("file"), { textContent: fileOf(view.part), title: view.part.file });
  byId("title").textContent = view.home.title;
  document.title = `${view.home.title} – ${view.part.file} – dfa`;
  const heads = view.analyses.map((each) => make("div", "cell", each.title));
  byId("heads").replaceChildren(make("div", "number", "line"), make("div", "text", "IR"), make("div", "cells", ...heads));
  byId("contexts").replaceChildren(...view.analyses.flatMap(makeContextChoice));
  view.widths = view.analyses.map(widthsOf);
  arrange();
}

function makeToggles() {
  for (const { title } of parts[0].analyses) {
    const box = Object.assign(make("input"), { type: "checkbox", checked: !hidden.has(title) });
    box.onchange = () => {
      hidden[box.checked ? "delete" : "add"](title);
      answer(view.part, question);
      redraw();
    };
    byId("toggles").append(make("label", "", box, title));
  }
}

// The least width at which no number in a column breaks, and the width that it could use.
function widthsOf(analysis) {
  let [word, whole] = [analysis.title.length, 0];
  for (const line of view.lines) {
    for (const { text, context } of remarksAt(analysis, line)) {
      const words = view.part.strings[text].slice(0, LONGEST_FACT);
      whole = Math.max(whole, words.length + (context ? "[10] ".length : 0));
      for (const each of words.split(" ")) word = Math.max(word, each.length);
    }
  }
  const least = Math.min(Math.max(word, Math.min(whole, NARROWEST_COLUMN)), WIDEST_COLUMN) + 4;
  return { least, most: Math.max(least, Math.min(whole, WIDEST_COLUMN) + 4) };
}

// Each analysis has a column if there is room. Otherwise they share one, or go below the line.
function arrange() {
  const last = view.lines.reduce((most, line) => Math.max(most, view.part.lines[line][SOURCE_LINE]), 1000);
  const numbers = String(last).length + 2;
  const room = byId("code").clientWidth / (byId("ruler").offsetWidth / 100) - numbers;
  const total = (field) => view.widths.reduce((sum, each) => sum + each[field], 0);
  const spare = room - NARROWEST_CODE - total("least");
  const shared = room >= NARROWEST_CODE + WIDEST_COLUMN ? "shared" : "below";
  document.body.dataset.layout = spare >= 0 || !view.widths.length ? "columns" : shared;
  const growth = Math.min(1, Math.max(spare, 0) / 2 / (total("most") - total("least") || 1));
  const widths = view.widths.map(({ least, most }) => `${least + (most - least) * growth}ch`);
  document.body.style.setProperty("--numbers", `${numbers}ch`);
  document.body.style.setProperty("--columns", widths.join(" "));
}

// Contexts are numbered from 1 in each function, as in the text format.
function contextNumber(analysis, context) {
  let first = context;
  while (analysis.contexts[first - 2]?.[0] === analysis.contexts[context - 1][0]) first--;
  return context - first + 1;
}

function makeContextChoice(analysis) {
  const { part, home, contexts } = view;
  const choice = make("select", "", new Option("all callers", 0));
  analysis.contexts.forEach(([line, text], at) => {
    if (homeOf(part, line) !== home) return;
    choice.append(new Option(`[${contextNumber(analysis, at + 1)}] ${part.strings[text]}`, at + 1));
  });
  if (choice.length === 1) return [];
  choice.value = contexts.get(analysis.title) ?? 0;
  choice.onchange = () => {
    const position = [...byId("contexts").querySelectorAll("select")].indexOf(choice);
    contexts.set(analysis.title, Number(choice.value));
    redraw();
    byId("contexts").querySelectorAll("select")[position].focus();
  };
  const calls = analysis.contexts[choice.value - 1]?.[2] ?? [];
  const links = calls.slice(0, MOST_CALLERS).map((line) => makePlace(part, line, null));
  return [make("div", "", make("label", "", `${analysis.title} for`, choice), ...links)];
}
