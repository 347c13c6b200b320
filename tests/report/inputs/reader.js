// @ts-check
// Does what a reader would, and writes down what the page then shows.

/** @param {string} selector */
const all = (selector) => [.../** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll(selector))];

/** @param {string} action */
function look(action) {
  const [kernelCount, decisionCount] = all("h2 small").map((count) => count.textContent);
  const [cards, lit, bars] = [".kernel", ".map .lit", "#overview .lit"].map((selector) => all(selector).length);
  document.head.append(`${action}: kernels ${kernelCount}, drawn ${cards}, lit ${lit} and ${bars}, decisions ${decisionCount}\n`);
}

/** @param {string} selector @param {string} text */
function type(selector, text) {
  all(selector)[0].value = text;
  all(selector)[0].dispatchEvent(new Event("input"));
}

look("opened");
document.head.append(`first: ${all("h3 button")[0].textContent}, staircases ${all(".kernel svg").length}, images ${all("img").length}\n`);
const common = all(".variable").filter((block) => block.title.startsWith("common"))[0];
common.dispatchEvent(new Event("mouseover", { bubbles: true }));
look("pointed");
common.click();
look("variable");
all(".chip.applied")[0].click();
look("outcome");
all("#picked .chip")[0].click();
type("#rule", "kernel");
look("rule");
all("#overview button").at(-1)?.click();
look("kernel");
type("#kernel-search", "own");
look("searched");
type("#kernel-search", "");
all("#kernels .more")[0]?.click();
look("more");
