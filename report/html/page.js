"use strict";
// The page is whole without this script, which only hides what the filters leave out.
const form = document.getElementById("filters");
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const wordsOf = (element) => element.textContent.toLowerCase();

const groups = all(".group").map((element) => ({
  element,
  open: element.open,
  findings: all(".finding", element).map((finding) => ({
    element: finding, ...element.dataset, words: element.dataset.rule + " " + wordsOf(finding), roots: [],
  })),
}));
const findings = groups.flatMap((group) => group.findings);
const byLink = new Map(findings.map((finding) => ["#" + finding.element.id, finding]));
const roots = all(".root").map((element) => ({
  element,
  states: element.dataset.states.split(" "),
  words: wordsOf(element),
  findings: all("a", element).map((link) => byLink.get(link.hash)),
}));
roots.forEach((root) => root.findings.forEach((finding) => finding.roots.push(root)));

// show hides the items that do not fit, and writes in the heading how many are left.
function show(items, fits, heading) {
  items.forEach((item) => { item.element.hidden = !fits(item); });
  const left = items.filter((item) => !item.element.hidden).length;
  heading.querySelector("output").value = left < items.length ? `${left} of ${items.length}` : left;
  return left;
}

function filter() {
  const { words, level, rule, verdict } = Object.fromEntries(new FormData(form));
  const sought = words.toLowerCase().split(/\s+/);
  const says = (item) => sought.every((word) => item.words.includes(word));
  const ofKind = (finding) => (!level || finding.level === level) && (!rule || finding.rule === rule);
  const inState = (root) => !verdict || root.states.includes(verdict);

  const fits = (finding) => says(finding) && ofKind(finding) && (!verdict || finding.roots.some(inState));
  show(findings, fits, document.getElementById("findings"));
  for (const group of groups) {
    group.element.hidden = show(group.findings, fits, group.element) === 0;
    group.element.open = group.open || Boolean(words || level || rule);
  }
  show(roots, (root) => says(root) && inState(root) && (!(level || rule) || root.findings.some(ofKind)), document.getElementById("roots"));
}

// A link from a root must reach its finding, even one that is folded or filtered out.
function reveal(hash) {
  const finding = byLink.get(hash)?.element;
  if (finding) {
    const group = finding.closest(".group");
    finding.hidden = group.hidden = false;
    finding.open = group.open = true;
  }
}

form.addEventListener("input", filter);
form.addEventListener("reset", () => setTimeout(filter)); // the fields are cleared only after this event
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("click", (event) => reveal(event.target.hash));
form.hidden = false;
filter();
reveal(location.hash);
