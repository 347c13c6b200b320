// @ts-check
// What the page shows, and how it answers the reader.

const OUTCOMES = ["over-budget", "applied", "outbid", "condition-failed", "no-match"];
/** Lists grow by this many cards as they are scrolled, so that their length does not matter. */
const BATCH = 40;

/** @param {string} id */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * @type {{ title: string, names: [string, string][], decisions: number[][], texts: string[], sets: number[][],
 *   report: { refusal: ?string, kernels: Kernel[], groups: { proven: boolean }[] } }}
 */
const data = JSON.parse(byId("data").textContent ?? "");
const kernels = data.report.kernels;
const names = new Map(data.names);
/** @type {Namer} */
const nameOf = (symbol) => names.get(symbol) ?? symbol;

/** @type {Decision[]} */
const decisions = data.decisions.map(([set, ...texts]) => {
  const [rule, outcome, site, message, advice, places, ...variables] = texts.map((index) => data.texts[index]);
  return { kernels: data.sets[set], rule, outcome, site, message, advice, places, variables };
});
decisions.sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome));

const occurring = OUTCOMES.filter((outcome) => decisions.some((decision) => decision.outcome === outcome));

/** What the reader has clicked. @type {{ variable?: string, kernel?: number, outcome?: string }} */
const picked = {};

/** Each gives the number to sort kernels by. @type {Record<string, (kernel: Kernel) => number>} */
const ORDERS = {
  fullest: (kernel) => -held(kernel) / kernel.limit,
  nearest: (kernel) => kernel.tier_up?.bytes ?? Number.MAX_VALUE,
  padding: (kernel) => -kernel.padding,
  module: () => 0,
};

/** @param {Kernel} kernel @param {string | undefined} symbol */
const holds = (kernel, symbol) => kernel.variables.some((variable) => variable.name === symbol);

/** Marks a variable wherever it is drawn. @param {string | undefined} symbol */
function light(symbol) {
  document.body.classList.toggle("pointing", symbol !== undefined);
  for (const block of document.querySelectorAll("[data-variable]")) {
    block.classList.toggle("lit", block.getAttribute("data-variable") === symbol);
  }
  [...byId("overview").children].forEach((bar, index) => bar.classList.toggle("lit", holds(kernels[index], symbol)));
}

/** @template T @param {string} id @param {T[]} items @param {(item: T) => HTMLElement} card */
function fill(id, items, card) {
  const list = byId(id);
  const more = element("button", "more", "Show more");
  const watcher = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && more.click());
  let shown = 0;
  more.onclick = () => {
    more.before(...items.slice(shown, (shown += BATCH)).map(card));
    if (shown >= items.length) {
      watcher.disconnect();
      more.remove();
    }
    light(picked.variable);
  };
  list.replaceChildren(items.length ? "" : element("p", "faint", "Nothing fits the filters."), more);
  list.scrollTop = 0;
  watcher.observe(more);
  more.click();
}

/** @param {string} id @param {number} shown @param {number} all */
function showCount(id, shown, all) {
  byId(id).textContent = shown === all ? number(all) : `${number(shown)} of ${number(all)}`;
}

function markPickedKernel() {
  for (const title of byId("kernels").querySelectorAll("[data-kernel]")) {
    title.closest("article")?.classList.toggle("picked", title.getAttribute("data-kernel") === String(picked.kernel));
  }
}

/** @param {number} [first] A kernel to put at the top. */
function showKernels(first) {
  const wanted = byId("kernel-search").value.toLowerCase();
  /** @param {{ name: string }} item */
  const isNamed = ({ name }) => `${name} ${nameOf(name)}`.toLowerCase().includes(wanted);
  const key = ORDERS[byId("order").value];
  const shown = [...kernels.entries()]
    .filter(([index, kernel]) => index === first || !wanted || isNamed(kernel) || kernel.variables.some(isNamed))
    .sort(([i, a], [j, b]) => Number(j === first) - Number(i === first) || key(a) - key(b));
  showCount("kernel-count", shown.length, kernels.length);
  fill("kernels", shown, ([index, kernel]) => kernelCard(kernel, index, nameOf));
  markPickedKernel();
}

/** @param {string} label @param {string} tone @param {boolean} isPressed @param {() => void} action */
function chip(label, tone, isPressed, action) {
  const button = element("button", `chip ${tone}`, label);
  button.setAttribute("aria-pressed", String(isPressed));
  button.onclick = action;
  return button;
}

/** Picks something, or lets go of it. @template {keyof typeof picked} K @param {K} kind @param {typeof picked[K]} value */
function pick(kind, value) {
  picked[kind] = picked[kind] === value ? undefined : value;
  markPickedKernel();
  showDecisions();
}

/** @param {Decision[]} fitting The decisions that pass all filters but the outcome. */
function showChips(fitting) {
  const { variable, kernel } = picked;
  const outcomes = occurring.map((outcome) => {
    const count = number(fitting.filter((decision) => decision.outcome === outcome).length);
    return chip(`${outcome} ${count}`, outcome, picked.outcome === outcome, () => pick("outcome", outcome));
  });
  byId("outcomes").replaceChildren(...outcomes);
  byId("picked").replaceChildren();
  if (kernel !== undefined) {
    byId("picked").append(chip(`kernel ${nameOf(kernels[kernel].name)} ×`, "", true, () => pick("kernel", kernel)));
  }
  if (variable !== undefined) {
    const count = number(kernels.filter((holder) => holds(holder, variable)).length);
    const label = `${nameOf(variable)}, in ${count} of ${number(kernels.length)} frames ×`;
    byId("picked").append(chip(label, "", true, () => pick("variable", variable)));
  }
}

function showDecisions() {
  const [rule, wanted] = [byId("rule").value, byId("decision-search").value.toLowerCase()];
  const { variable, kernel, outcome } = picked;
  const fitting = decisions.filter(
    (it) =>
      (!rule || it.rule === rule) &&
      (kernel === undefined || it.kernels.includes(kernel)) &&
      (variable === undefined || it.variables.includes(variable)) &&
      (!wanted || `${it.site} ${it.message} ${it.advice}`.toLowerCase().includes(wanted)),
  );
  const shown = fitting.filter((it) => !outcome || it.outcome === outcome);
  showChips(fitting);
  showCount("decision-count", shown.length, decisions.length);
  fill("decisions", shown, decisionCard);
}

function showHeader() {
  document.title = `LDS report: ${data.title}`;
  byId("title").textContent = `in ${data.title}`;
  /** @param {(kernel: Kernel) => number} figure */
  const total = (figure) => number(kernels.reduce((sum, kernel) => sum + figure(kernel), 0));
  const isLowered = kernels.every((kernel) => kernel.variables.every((variable) => variable.placed_earlier));
  const totals = {
    "bytes in all frames": total((kernel) => kernel.bytes),
    padding: total((kernel) => kernel.padding),
    "over the limit": total((kernel) => Number(held(kernel) > kernel.limit)),
    "proven best": isLowered ? "–" : data.report.groups.every((group) => group.proven) ? "yes" : "no",
  };
  for (const [label, value] of Object.entries(totals)) {
    byId("totals").append(element("div", "", element("dt", "", label), element("dd", "", value)));
  }
  if (data.report.refusal) {
    byId("refusal").hidden = false;
    byId("refusal").append(...prose(`\`rewrite\` refuses this module: ${data.report.refusal.split("\n")[0]}`));
  }
}

function showOverview() {
  byId("overview").classList.toggle("few", kernels.length < 200);
  const largest = kernels.reduce((most, kernel) => Math.max(most, held(kernel)), 1);
  kernels.forEach((kernel, index) => {
    const bar = element("button", held(kernel) > kernel.limit ? "over" : "");
    bar.style.height = `${(100 * held(kernel)) / largest}%`;
    bar.title = `${nameOf(kernel.name)}: ${number(kernel.bytes)} bytes`;
    bar.tabIndex = -1;
    bar.onclick = () => {
      pick("kernel", index);
      showKernels(picked.kernel);
    };
    byId("overview").append(bar);
  });
}

/** @param {Event} event @param {string} name */
const dataAt = (event, name) => (event.target instanceof HTMLElement ? event.target.dataset[name] : undefined);

function listen() {
  const list = byId("kernels");
  list.addEventListener("click", (event) => {
    const [variable, kernel] = [dataAt(event, "variable"), dataAt(event, "kernel")];
    if (variable !== undefined) pick("variable", variable);
    if (kernel !== undefined) pick("kernel", Number(kernel));
  });
  for (const type of ["mouseover", "mouseleave", "focusin"]) {
    list.addEventListener(type, (event) => light(dataAt(event, "variable") ?? picked.variable));
  }
  for (const id of ["kernel-search", "order"]) byId(id).addEventListener("input", () => showKernels());
  for (const id of ["decision-search", "rule"]) byId(id).addEventListener("input", showDecisions);
}

for (const rule of [...new Set(decisions.map((decision) => decision.rule))].sort()) byId("rule").append(new Option(rule));
showHeader();
showOverview();
showKernels();
showDecisions();
listen();
