// @ts-check
// What the page shows, and how it answers the reader.

const OUTCOMES = ["over-budget", "applied", "outbid", "condition-failed", "no-match"];
/** The controls that filter or sort, each with its first value. */
const CONTROLS = { "kernel-search": "", order: "fullest", "decision-search": "", rule: "" };

/** @param {string} id */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * @type {{ title: string, names: [string, string[]][], decisions: number[][], texts: string[], sets: number[][],
 *   report: { refusal: ?string, kernels: Kernel[], skipped: string[], groups: { proven: boolean }[] } }}
 */
const data = JSON.parse(byId("data").textContent ?? "");
const kernels = data.report.kernels;
/** By symbol: its short name, its full name, and its name in the source. */
const spellings = new Map(data.names);
/** @type {Names} */
const names = { short: (symbol) => spellings.get(symbol)?.[0] ?? symbol, full: (symbol) => spellings.get(symbol)?.[1] ?? symbol };
const nameOf = names.short;

/** Text as it is compared with what the reader types. @param {string} text */
const plain = (text) => text.replaceAll("`", "").replace(/\s+/g, " ").trim().toLowerCase();

/** All that a symbol goes by. @param {string} symbol */
const aliases = (symbol) => [symbol, ...(spellings.get(symbol) ?? [])].map(plain);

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

/** @param {string} id @param {number} shown @param {number} all */
function showCount(id, shown, all) {
  byId(id).textContent = shown === all ? number(all) : `${number(shown)} of ${number(all)}`;
}

function markPicked() {
  light(picked.variable);
  for (const title of byId("kernels").querySelectorAll("[data-kernel]")) {
    title.closest("article")?.classList.toggle("picked", title.getAttribute("data-kernel") === String(picked.kernel));
  }
}

/** A picked kernel goes to the top if `liftsPicked`, and then one whose name is just what was typed. */
function showKernels(liftsPicked = false) {
  const wanted = plain(byId("kernel-search").value);
  /** @param {Kernel} kernel @param {number} index */
  const rank = (kernel, index) => {
    if (liftsPicked && index === picked.kernel) return 0;
    if (!wanted) return 1;
    const [own, inside] = [aliases(kernel.name), kernel.variables.flatMap((variable) => aliases(variable.name))];
    const fits = [own.includes(wanted), inside.includes(wanted), [...own, ...inside].some((name) => name.includes(wanted))];
    return fits.includes(true) ? 1 + fits.indexOf(true) : -1;
  };
  const key = ORDERS[byId("order").value];
  const shown = kernels
    .map((kernel, index) => ({ kernel, index, rank: rank(kernel, index) }))
    .filter(({ rank }) => rank >= 0)
    .sort((a, b) => a.rank - b.rank || key(a.kernel) - key(b.kernel));
  showCount("kernel-count", shown.length, kernels.length);
  fill(byId("kernels"), shown, ({ kernel, index }) => kernelCard(kernel, index, names), markPicked);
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
  const focused = [...byId("outcomes").children].findIndex((it) => it === document.activeElement);
  markPicked();
  showDecisions();
  /** @type {HTMLElement | undefined} */ (byId("outcomes").children[focused])?.focus();
  remember("");
}

/** What was changed last. Typing on in one field makes one step of history. */
let lastChange = "";

/** Writes the filters into the address, so that Back, Forward and a bookmark restore them. @param {string} field */
function remember(field) {
  const changed = Object.entries(CONTROLS).filter(([id, first]) => byId(id).value !== first);
  const chosen = Object.entries(picked).filter(([, value]) => value !== undefined);
  const entries = [...changed.map(([id]) => [id, byId(id).value]), ...chosen.map(([kind, value]) => [kind, String(value)])];
  history[field && field === lastChange ? "replaceState" : "pushState"](null, "", `#${new URLSearchParams(entries)}`);
  lastChange = field;
}

function restore() {
  const saved = new URLSearchParams(location.hash.slice(1));
  for (const [id, first] of Object.entries(CONTROLS)) {
    byId(id).value = saved.get(id) ?? first;
    // A list has no value that is not among its options.
    byId(id).value ||= first;
  }
  const kernel = Number.parseInt(saved.get("kernel") ?? "");
  picked.kernel = kernel in kernels ? kernel : undefined;
  picked.variable = saved.get("variable") ?? undefined;
  picked.outcome = occurring.find((outcome) => outcome === saved.get("outcome"));
  lastChange = "";
  showKernels(true);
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
    if (nameOf(variable) !== variable) byId("picked").append(fullName(variable, names));
  }
}

/** All the text of each decision's card. Made when it is first searched. @type {Map<Decision, string>} */
const texts = new Map();

/** @param {Decision} it */
function textOf(it) {
  const text = texts.get(it) ?? plain(`${it.outcome} ${it.rule} on ${it.site} ${it.message} ${it.advice} ${it.places}`);
  texts.set(it, text);
  return text;
}

/** Whether a name is that of its rule, of one of its variables, or of something in its site. @param {Decision} it @param {string} name */
function isAbout(it, name) {
  const inSite = it.site.split("`").filter((_, index) => index % 2);
  return [it.rule, ...inSite, ...inSite.map(tail)].map(plain).concat(it.variables.flatMap(aliases)).includes(name);
}

function showDecisions() {
  const [rule, wanted] = [byId("rule").value, plain(byId("decision-search").value)];
  const { variable, kernel, outcome } = picked;
  const fitting = decisions.filter(
    (it) =>
      (!rule || it.rule === rule) &&
      (kernel === undefined || it.kernels.includes(kernel)) &&
      (variable === undefined || it.variables.includes(variable)) &&
      (!wanted || textOf(it).includes(wanted)),
  );
  const passing = fitting.filter((it) => !outcome || it.outcome === outcome);
  const exact = new Set(wanted ? passing.filter((it) => isAbout(it, wanted)) : []);
  const shown = [...exact, ...passing.filter((it) => !exact.has(it))];
  showChips(fitting);
  showCount("decision-count", shown.length, decisions.length);
  fill(byId("decisions"), shown, decisionCard, () => {});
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
  const { skipped } = data.report;
  if (skipped.length > 0) {
    const listed = skipped.slice(0, 8).map((symbol) => `\`${nameOf(symbol)}\``).join(", ");
    const rest = skipped.length > 8 ? ` and ${number(skipped.length - 8)} more` : "";
    byId("skipped").hidden = false;
    byId("skipped").append(...prose(`Left out, as their processor is unknown: ${listed}${rest}.`));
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
      showKernels(true);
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
  for (const id of Object.keys(CONTROLS)) {
    byId(id).addEventListener("input", () => {
      if (["kernel-search", "order"].includes(id)) showKernels();
      else showDecisions();
      remember(byId(id).type === "search" ? id : "");
    });
  }
  [list, byId("decisions")].forEach(steer);
  byId("skip").onclick = () => byId("decision-search").focus();
  addEventListener("popstate", restore);
}

for (const rule of [...new Set(decisions.map((decision) => decision.rule))].sort()) byId("rule").append(new Option(rule));
showHeader();
showOverview();
restore();
listen();
