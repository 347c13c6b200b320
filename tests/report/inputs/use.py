"""Usage: use.py MANY NAMES COMPARISON. Uses three pages as a reader would."""

import sys

from browser import Page, browser

# The least contrast of any label against what lies behind it, with filters and opacity applied.
CONTRAST = """(() => {
  const pen = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const light = (layers) => {
    for (const [colour, opacity, filter] of [["#121212", 1, "none"], ...layers]) {
      Object.assign(pen, { fillStyle: colour, globalAlpha: opacity, filter }).fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((it) => ((it / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const labels = [...document.body.querySelectorAll("*")].filter((it) => it.checkVisibility() &&
    [...it.childNodes].some((node) => node.nodeType == 3 && node.data.trim()));
  return Math.min(...labels.map((label) => {
    const [layers, own] = [[], getComputedStyle(label)];
    for (let at = label; at; at = at.parentElement) {
      const style = getComputedStyle(at);
      if (!(at instanceof SVGElement)) layers.unshift([style.backgroundColor, style.opacity, style.filter]);
    }
    const ink = [label instanceof SVGElement ? own.fill : own.color, own.opacity, own.filter];
    const [a, b] = [light(layers), light([...layers, ink])];
    return Math.max(a / b, b / a);
  }));
})()"""
FITS = "document.documentElement.scrollWidth <= innerWidth"


def search_and_history(page: Page) -> None:
    everything = page.texts("#decision-count")
    for shown in page.texts(".decision:first-child p"):
        page.type("#decision-search", shown)
        assert shown in page.texts(".decision:first-child p"), shown
    page.type("#decision-search", "k10")
    assert "`" not in page.texts(".decision")[0] and "kernel k10\n" in page.texts(".decision")[0]
    page.type("#kernel-search", "k1")
    assert page.texts("h3 button")[0] == "k1"
    page.click(".chip.applied")

    def view() -> object:
        return page.ask("[...document.querySelectorAll('input')].map((it) => it.value)"), page.texts("h2, h3, .chip")

    last = view()
    page.go(-3)
    assert page.texts("#decision-count") == everything
    assert page.ask("[...document.querySelectorAll('input')].every((it) => !it.value)")
    page.go(3)
    assert view() == last
    page.open(sys.argv[1], fragment=page.ask("location.hash"))
    assert view() == last


def keyboard(page: Page) -> None:
    presses = 0
    while not page.ask("document.activeElement.matches('.decision')"):
        page.press("Tab")
        presses += 1
        assert presses < 20
    for _ in range(50):
        page.press("ArrowDown")
    assert page.ask("document.activeElement === document.querySelectorAll('.decision')[50]")
    page.open(sys.argv[1])
    page.press("Tab")
    page.press("Enter")
    assert page.ask("document.activeElement.id") == "decision-search"


def names_and_frames(page: Page) -> None:
    assert page.texts("#skipped") == ["Left out, as their processor is unknown: elsewhere."]
    assert any("IR line 6" in places for places in page.texts(".decision .note"))
    assert page.texts(".map .reserved") == ["reserved"]
    page.click(".kernel summary")
    assert page.texts(".kernel .full code")[0] == "blur<(unsigned int)48>(int*, float)"
    page.click(".kernel .copy")
    assert page.ask("String(getSelection())") == "blur<(unsigned int)48>(int*, float)"
    for index, name in enumerate(["a", "b"]):
        page.click(f".tiny :nth-child({index + 1})")
        assert page.texts("#picked .chip")[0].startswith(f"{name}, in 1 of")
    page.click(".map .variable:not(.small)")
    assert page.texts("#picked code")[0] == "blur<(unsigned int)48>(int*, float)::rows"


def narrow_and_dark(page: Page, path: str) -> None:
    for scheme in ["dark", "light"]:
        page.open(path, 400, scheme)
        page.ask("document.querySelectorAll('details').forEach((it) => (it.open = true)); new Promise(setTimeout)")
        page.ask("document.querySelector('.tiny button')?.click()")
        assert page.ask(FITS)
        cells = "[...document.querySelectorAll('td')].filter((it) => it.innerText.length > 6)"
        assert page.ask(f"Math.min(...{cells}.map((it) => it.offsetWidth))") >= 48
        assert scheme == "light" or page.ask(CONTRAST) >= 4.5, page.ask(CONTRAST)


with browser() as tab:
    for check in [search_and_history, keyboard]:
        tab.open(sys.argv[1])
        check(tab)
    tab.open(sys.argv[2])
    names_and_frames(tab)
    narrow_and_dark(tab, sys.argv[2])
    narrow_and_dark(tab, sys.argv[3])
    assert tab.texts("h2, figcaption")[:3] == ["Modules that fail only in B", "Largest losses", "Totals"]
