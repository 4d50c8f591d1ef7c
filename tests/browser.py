"""Ways to work an explorer in the browser."""

PICTURE = "root => root.querySelector('.explorer-panels').innerHTML"

REDRAWS = """async (root) => {
  const slider = root.querySelector('input[type=range]');
  const notches = Math.round((slider.max - slider.min) / slider.step) + 1;
  const times = [];
  for (let i = 1; i <= 40; i++) {
    await new Promise(requestAnimationFrame);
    const began = performance.now();
    slider.value = Number(slider.min) + (i % notches) * slider.step;
    slider.dispatchEvent(new Event('input', {bubbles: true}));
    root.getBoundingClientRect();
    times.push(performance.now() - began);
  }
  return times;
}"""


def picture(explorer):
    """The panels' markup, which changes whenever the picture does."""
    return explorer.evaluate(PICTURE)


def readout(explorer):
    return explorer.locator(".explorer-readout").inner_text().replace("−", "-")


def redraw_times(explorer):
    """Milliseconds from each of 40 slider moves to the new picture being laid out."""
    return explorer.evaluate(REDRAWS)


def place_of(explorer, b0, b1):
    """Where a pair of coefficients lies on the screen, for a map that spans the two sliders."""
    pad = explorer.locator(".explorer-pad")
    pad.scroll_into_view_if_needed()
    box = pad.bounding_box()

    def share(name, value):
        slider = explorer.locator(f"[name={name}]")
        low, high = (float(slider.get_attribute(end)) for end in ("min", "max"))
        return (value - low) / (high - low)

    return box["x"] + box["width"] * share("b0", b0), box["y"] + box["height"] * (
        1 - share("b1", b1)
    )
