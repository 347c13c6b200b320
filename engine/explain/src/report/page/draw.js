// @ts-check
// Builds the page's elements. Text from the module only ever becomes text nodes.

/**
 * @typedef {{ bytes: number, occupancy: number }} Step
 * @typedef {{ name: string, address: number, size: number, strategy: string, made_by: ?string,
 *   placed_earlier: boolean, call_path: string[] }} Variable
 * @typedef {{ name: string, cpu: string, group_size: number[], bytes: number, padding: number, reserved: number,
 *   launch: { group_shape: ?number[], source: string, dynamic_bytes: ?number },
 *   floor: number, limit: number, dynamic: boolean, occupancy: number, llc_occupancy: number, tier_up: ?Step,
 *   tier_down: ?Step, tiers: Step[], variables: Variable[],
 *   private_arrays: { name: string, bytes: number }[] }} Kernel
 * @typedef {{ kernels: number[], rule: string, outcome: string, site: string, message: string, advice: string,
 *   places: string, variables: string[] }} Decision
 * @typedef {(symbol: string) => string} Namer
 * @typedef {{ short: Namer, full: Namer }} Names
 */

const LANE_HEIGHT = 34;
/** So many of a frame's tiny variables get a button under its map. */
const MOST_TINY = 48;

/** @param {number} count */
const number = (count) => count.toLocaleString("en-US");

/** @param {Kernel} kernel */
const held = (kernel) => kernel.bytes + kernel.reserved;

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** Sets what stands between backticks as code. @param {string} text */
const prose = (text) => text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));

/** A variable has one colour in all frames. @param {string} symbol */
const hue = (symbol) => ([...symbol].reduce((sum, c) => (sum * 31 + c.charCodeAt(0)) % 9973, 7) * 137.5) % 360;

/** The end of a name, which tells it from its neighbours. @param {string} name */
const tail = (name) => name.split("::").at(-1) ?? "";

/** A name in full, and its symbol, each with a button that copies it. @param {string} symbol @param {Names} names */
function fullName(symbol, names) {
  const lines = [...new Set([names.full(symbol), symbol])].map((text) => {
    const [code, button] = [element("code", "", text), element("button", "copy", "Copy")];
    button.onclick = () => {
      getSelection()?.selectAllChildren(code);
      navigator.clipboard?.writeText(text).then(() => (button.textContent = "Copied"), () => {});
    };
    return element("p", "", code, " ", button);
  });
  return element("div", "full", ...lines);
}

/** @param {Variable} variable @param {Namer} name */
function wayIn(variable, name) {
  if (variable.made_by) return `rule ${variable.made_by}`;
  if (variable.call_path.length > 1) return variable.call_path.slice(1).map(name).join(" → ");
  if (variable.call_path.length === 1) return "the kernel";
  return variable.placed_earlier ? "an earlier lowering" : "its strategy; never reached";
}

/** Variables that share bytes go in different lanes. @param {Variable[]} variables */
function assignLanes(variables) {
  const ends = [0];
  const lanes = variables.map(({ address, size }) => {
    const free = ends.findIndex((end) => end <= address);
    const lane = free < 0 ? ends.length : free;
    ends[lane] = address + size;
    return lane;
  });
  return { lanes, count: ends.length };
}

/** The start and size of each stretch that no variable holds. @param {Kernel} kernel */
function gaps(kernel) {
  let reach = 0;
  return [...kernel.variables, { address: kernel.bytes, size: 0 }].flatMap(({ address, size }) => {
    const gap = address > reach ? [[reach, address - reach]] : [];
    reach = Math.max(reach, address + size);
    return gap;
  });
}

/** The frame, drawn up to the end of its tier unless that would dwarf it. @param {Kernel} kernel @param {Namer} name */
function frameMap(kernel, name) {
  const tierEnd = held(kernel) + (kernel.tier_down?.bytes ?? 0);
  const span = Math.max(1, tierEnd > 2 * held(kernel) ? held(kernel) : tierEnd);
  /** @param {HTMLElement} part @param {number} start @param {number} size */
  const at = (part, start, size) => {
    Object.assign(part.style, { left: `${(100 * start) / span}%`, width: `${(100 * size) / span}%` });
    return part;
  };
  const { lanes, count } = assignLanes(kernel.variables);
  const height = Math.max(18, LANE_HEIGHT / count);
  const map = element("div", "map", ...gaps(kernel).map(([start, size]) => at(element("div", "padding"), start, size)));
  map.style.height = `${height * count + 2}px`;
  /** @param {Variable} variable */
  const isTiny = (variable) => variable.size < span / 50;
  kernel.variables.forEach((variable, index) => {
    const block = isTiny(variable) ? variableButton(variable, name, "small", "") : variableButton(variable, name, "");
    Object.assign(at(block, variable.address, variable.size).style, { top: `${lanes[index] * height}px`, height: `${height}px` });
    map.append(block);
  });
  if (kernel.reserved > 0) {
    const block = at(element("div", "reserved", "reserved"), kernel.bytes, kernel.reserved);
    block.title = `${number(kernel.reserved)} bytes reserved for the launch`;
    map.append(block);
  }
  if (kernel.limit < span) map.append(at(element("div", "limit"), kernel.limit, 0));
  const end = kernel.tier_down && span === tierEnd ? `tier ends at ${number(span)}` : number(span);
  const tiny = kernel.variables.filter(isTiny);
  const strip = element("div", "tiny", ...tiny.slice(0, MOST_TINY).map((it) => variableButton(it, name, "")));
  if (tiny.length > MOST_TINY) strip.append(`and ${number(tiny.length - MOST_TINY)} more in the table`);
  return [map, element("div", "axis", element("span", "", "0"), element("span", "", end)), strip];
}

/**
 * It is for the pointer; the keyboard finds each variable in the table.
 * @param {Variable} variable @param {Namer} name @param {string} kind
 */
function variableButton(variable, name, kind, label = tail(name(variable.name))) {
  const button = element("button", `variable ${kind}`, label);
  const size = variable.size ? `${number(variable.size)} bytes` : "dynamic";
  button.style.setProperty("--hue", String(hue(variable.name)));
  button.dataset.variable = variable.name;
  button.tabIndex = -1;
  button.title = `${name(variable.name)}\n${size} at ${variable.address}, by ${variable.strategy}\nbrought in by ${wayIn(variable, name)}`;
  return button;
}

/** Occupancy against frame size, with the kernel's place on it. @param {Kernel} kernel */
function staircase(kernel) {
  const [left, right, top, bottom] = [18, 244, 16, 92];
  const last = kernel.tiers[kernel.tiers.length - 1].bytes;
  const most = kernel.tiers[0].occupancy;
  /** @param {number} bytes */
  const x = (bytes) => left + ((right - left) * bytes) / Math.max(last, held(kernel));
  /** @param {number} waves */
  const y = (waves) => bottom - ((bottom - top) * waves) / most;
  const steps = kernel.tiers.map((tier) => `V${y(tier.occupancy)}H${x(tier.bytes)}`).join("");
  const [hereX, hereY] = [x(held(kernel)), y(kernel.occupancy)];
  const figure = `${kernel.occupancy} ${kernel.occupancy === 1 ? "wave" : "waves"}`;
  return shape(
    "svg",
    { viewBox: "0 0 250 106", width: 250, height: 106, role: "img", "aria-label": `Occupancy: ${figure}` },
    shape("path", { class: "stairs", d: `M${left} ${bottom}${steps}V${bottom}Z` }),
    shape("path", { class: "here", d: `M${hereX} ${bottom}V${hereY}` }),
    shape("circle", { class: "here", cx: hereX, cy: hereY, r: 3 }),
    shape("text", { class: "figure", x: hereX, y: hereY - 6, "text-anchor": hereX > 190 ? "end" : "start" }, figure),
    shape("text", { x: left - 5, y: top + 4, "text-anchor": "end" }, String(most)),
    shape("text", { x: left - 5, y: bottom + 3, "text-anchor": "end" }, "0"),
    shape("text", { x: x(last), y: bottom + 12, "text-anchor": "end" }, `${number(last / 1024)} KiB`),
  );
}

/** @param {Kernel} kernel */
function notes(kernel) {
  const { tier_up: up, tier_down: down } = kernel;
  return [
    up && `free ${number(up.bytes)} to reach ${up.occupancy}`,
    down && `${number(down.bytes)} left in this tier`,
    kernel.llc_occupancy !== kernel.occupancy && `llc prints ${kernel.llc_occupancy}`,
    kernel.padding > 0 && `${number(kernel.padding)} padding`,
    kernel.floor < kernel.bytes && `floor ${number(kernel.floor)}`,
    kernel.reserved > 0 && `${number(kernel.reserved)} reserved`,
    kernel.launch.dynamic_bytes ? `plus ${number(kernel.launch.dynamic_bytes)} dynamic` : kernel.dynamic && "plus dynamic LDS",
    ...kernel.private_arrays.map((array) => `llc may add ${number(array.bytes)} for ${array.name}`),
  ].filter(Boolean);
}

/** @param {Kernel} kernel @param {Namer} name */
function variableTable(kernel, name) {
  /** @param {string} tag @param {(Node | string)[]} cells */
  const row = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  const table = element("table", "", row("th", ["address", "size", "variable", "strategy", "brought in by"]));
  for (const variable of kernel.variables) {
    const button = element("button", "", name(variable.name));
    button.dataset.variable = variable.name;
    const size = variable.size ? number(variable.size) : "dynamic";
    table.append(row("td", [number(variable.address), size, button, variable.strategy, wayIn(variable, name)]));
  }
  return table;
}

/** @param {Kernel} kernel @param {number} index @param {Names} names */
function kernelCard(kernel, index, names) {
  const name = names.short;
  const excess = held(kernel) - kernel.limit;
  const title = element("button", "", name(kernel.name));
  title.dataset.kernel = String(index);
  title.title = "Show this kernel's decisions";
  const { group_shape: shape, source } = kernel.launch;
  const items = shape ? `${shape.join("×")} work-items (${source})` : `up to ${kernel.group_size[1]} work-items`;
  const about = element("small", "", `${kernel.cpu} · ${items}`);
  const rest = ` of ${number(kernel.limit)} bytes${excess > 0 ? `: over the limit by ${number(excess)}` : ""}`;
  const figures = element("p", "", element("b", "", number(kernel.bytes)), rest);
  const note = element("p", "note", notes(kernel).join(" · "));
  const frame = element("div", "", element("h3", "", title, about), figures, note);
  if (held(kernel) > 0 || kernel.variables.length > 0) frame.append(...frameMap(kernel, name));
  const count = kernel.variables.length;
  const details = element("details", "", element("summary", "", count === 1 ? "1 variable" : `${count} variables`));
  details.addEventListener("toggle", () => details.append(variableTable(kernel, name)), { once: true });
  if (name(kernel.name) !== kernel.name) {
    figures.before(element("details", "", element("summary", "", "full name"), fullName(kernel.name, names)));
  }
  return element("article", excess > 0 ? "kernel over" : "kernel", frame, staircase(kernel), details);
}

/** @param {Decision} decision */
function decisionCard({ rule, outcome, site, message, advice, places }) {
  return element(
    "article",
    `decision ${outcome}`,
    element("p", "", element("b", "", outcome), " ", element("strong", "", rule), " on ", ...prose(site)),
    element("p", "", ...prose(message)),
    advice && element("p", "advice", ...prose(advice)),
    element("p", "note", places),
  );
}
