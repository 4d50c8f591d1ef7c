// Looks up the frame for the controls' values and patches the SVG. All numbers come from Python;
// table.py describes the format.

const PER_POINT = 8;
const MISSING = -32768;

async function unpack(bytes) {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();
  const length = new DataView(buffer).getUint32(0, true);
  const table = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  const numbers = new Int16Array(buffer, 4 + length);
  for (let i = 1; i < numbers.length; i++) numbers[i] += numbers[i - 1];
  return { ...table, numbers };
}

// The index of each control's value in a table, or null if the table lacks one.
function locate(table, values) {
  const at = Object.entries(table.positions).map(([name, all]) => all.indexOf(values[name]));
  return at.includes(-1) ? null : at;
}

function read(table, block, at) {
  const state = block.strides.reduce((sum, stride, i) => sum + stride * at[i], 0);
  if (block.texts) return block.texts[state];
  return Array.from({ length: block.width }, (_, i) => {
    const number = table.numbers[block.start + i * block.states + state];
    return number === MISSING ? NaN : number / PER_POINT;
  });
}

function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
}

// Each takes the element that matplotlib drew for a mark, and returns a way to redraw it.
const painters = {
  line(group) {
    const paths = group.querySelectorAll(":scope > path");
    return (x, y) => {
      const gap = (i) => Number.isNaN(x[i] + y[i]);
      const moves = x.map((_, i) => (gap(i) ? "" : `${gap(i - 1) ? "M" : "L"}${x[i]} ${y[i]}`));
      for (const path of paths) path.setAttribute("d", moves.join(""));
    };
  },
  points(group) {
    const template = group.querySelector("use");
    const holder = template.parentNode;
    for (const use of group.querySelectorAll("use")) use.remove();
    const uses = [];
    return (x, y) => {
      const shown = [...x.keys()].filter((i) => !Number.isNaN(x[i] + y[i]));
      while (uses.length < shown.length) uses.push(holder.appendChild(template.cloneNode()));
      while (uses.length > shown.length) uses.pop().remove();
      shown.forEach((i, n) => setAttributes(uses[n], { x: x[i], y: y[i] }));
    };
  },
  label(group) {
    const text = group.querySelector("text");
    const [fromX, fromY] = group.closest(".explorer-panel").dataset.middle.split(" ");
    return ([x], [y], words) => {
      const shown = !Number.isNaN(x + y);
      text.textContent = shown ? words : "";
      if (shown) group.setAttribute("transform", `translate(${x - fromX} ${y - fromY})`);
    };
  },
  image(image) {
    image.removeAttribute("transform");
    setAttributes(image, { preserveAspectRatio: "none", style: "image-rendering: pixelated" });
    return ([left, right], [bottom, top], href) => {
      setAttributes(image, { x: left, y: top, width: right - left, height: bottom - top });
      if (image.getAttribute("href") !== href) image.setAttribute("href", href);
    };
  },
};

function showReadout(holder, text) {
  const parts = text ? text.split("\0") : [];
  const items = [];
  for (let i = 0; i < parts.length; i += 2) {
    const item = document.createElement("div");
    item.appendChild(document.createElement("span")).textContent = `${parts[i]} `;
    item.appendChild(document.createElement("b")).textContent = parts[i + 1];
    items.push(item);
  }
  holder.replaceChildren(...items);
}

function nearest(numbers, wanted) {
  const distances = numbers.map((number) => Math.abs(number - wanted));
  return distances.indexOf(Math.min(...distances));
}

function showControl(input, steps, value) {
  if (input.type !== "range") {
    input.selectedIndex = steps.indexOf(value);
    return;
  }
  input.value = Number(input.min) + nearest(steps, value) * input.step;
  const digits = steps.includes(value) || Math.abs(value) > 999 ? 8 : 4;
  const text = value.toLocaleString("en", { maximumSignificantDigits: digits }).replace("-", "−");
  input.previousElementSibling.textContent = text;
  input.setAttribute("aria-valuetext", text);
}

// Brings one explorer to life. `moved(values, drawn)` hears of every change the reader makes.
function play(root, moved = () => {}) {
  const spec = JSON.parse(root.dataset.spec);
  const values = { ...spec.start };
  const tables = {};
  const inputs = root.querySelectorAll("input, select");
  const paint = spec.marks.map((kind, i) =>
    painters[kind](root.querySelector(`[data-mark="${i}"]`)),
  );

  function draw(table, at) {
    table.marks.forEach((blocks, i) => paint[i](...blocks.map((block) => read(table, block, at))));
    showReadout(root.querySelector(".explorer-readout"), read(table, table.readout, at));
    root.classList.add("ready");
  }

  function set(changes) {
    Object.assign(values, changes);
    for (const input of inputs) showControl(input, spec.steps[input.name], values[input.name]);
    const table = [tables.table, tables.still].find((each) => each && locate(each, values));
    if (table) draw(table, locate(table, values));
    return Boolean(table);
  }

  async function load(name, bytes) {
    if (!bytes.byteLength) return;
    tables[name] = await unpack(bytes);
    // While the kernel trails a drag, its latest frame is better than none.
    if (!set({}) && name === "still") draw(tables.still, [...inputs].fill(0));
  }

  const move = (changes) => moved(values, set(changes));

  for (const input of inputs) {
    input.addEventListener("input", () => {
      const index = input.selectedIndex ?? Math.round((input.value - input.min) / input.step);
      move({ [input.name]: spec.steps[input.name][index] });
    });
  }
  root.querySelectorAll("button").forEach((button, i) => {
    button.addEventListener("click", () => move(spec.buttons[i]));
  });
  root.querySelectorAll(".explorer-pad").forEach((pad, i) => {
    function follow({ clientX, clientY }) {
      const box = pad.getBoundingClientRect();
      const place = [(clientX - box.left) / box.width, (box.bottom - clientY) / box.height];
      const changes = {};
      spec.pads[i].forEach((axis, n) => {
        if (axis) changes[axis.name] = spec.steps[axis.name][nearest(axis.places, place[n])];
      });
      move(changes);
    }
    pad.addEventListener("pointerdown", (event) => {
      pad.setPointerCapture(event.pointerId);
      follow(event);
    });
    pad.addEventListener("pointermove", (event) => {
      if (pad.hasPointerCapture(event.pointerId)) follow(event);
    });
  });

  return { set, load, names: Object.keys(values) };
}
