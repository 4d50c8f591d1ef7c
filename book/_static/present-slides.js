// Cuts a chapter into slides, by measuring what fits on the stage that present.js provides.
// Browsers refuse modules from file://, so this file's exports are one global.
const Slides = (() => {
  const SNUG = 0.88; // type may shrink this far to keep neighbours together
  const SMALLEST = 0.8; // a block that needs less than this is cut in two
  const SOLO = ".slide-explorer, .slide-figure, .exercise, .recap"; // these start a slide
  const borrowed = new Map(); // from a marker in the page to the element that belongs there
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];

  function make(tag, className, ...children) {
    const element = Object.assign(document.createElement(tag), { className });
    element.append(...children);
    return element;
  }

  // From the page to blocks

  function copy(original) {
    const element = original.cloneNode(true);
    for (const extra of all(".headerlink, .copybtn, details.imports", element)) extra.remove();
    for (const each of [element, ...all("[id]:not(svg *)", element)]) each.removeAttribute("id");
    for (const details of all("details", element)) details.open = false;
    return element;
  }

  // Explorers are live and pictures have ids, so these are moved, and put back afterwards.
  function borrow(element) {
    const marker = document.createComment("");
    element.replaceWith(marker);
    borrowed.set(marker, element);
    return element;
  }

  function giveBack() {
    for (const [marker, element] of borrowed) marker.replaceWith(element);
    borrowed.clear();
  }

  const titleOf = (section) => copy(section.querySelector("h1, h2, h3"));

  function blocksOf(element) {
    if (element.matches("section, h1, h2, h3, details.imports, script, style")) return [];
    if (element.matches(".languages")) {
      const [python, r] = all(".sd-tab-content", element);
      const [code, ...outputs] = blocksOf(python.firstElementChild);
      return [make("div", "slide-code", code, copy(r.firstElementChild)), ...outputs];
    }
    if (element.matches(".cell")) return [...element.children].flatMap(blocksOf);
    if (element.matches(".cell_input")) return [make("div", "slide-code", copy(element))];
    if (element.matches(".cell_output")) {
      return [...element.children].map((output) => {
        const [question, explorer, figure] = [".question", ".explorer", "svg.figure"].map((kind) => output.querySelector(kind));
        if (question) return vote(question);
        if (explorer) return make("div", "slide-explorer", borrow(explorer));
        if (figure) return make("div", "slide-figure", borrow(figure));
        // A printed table must keep its lines, but a long message may wrap.
        return make("div", /.{105}/.test(output.textContent) ? "cell_output wraps" : "cell_output", copy(output));
      });
    }
    return element.textContent.trim() || element.querySelector("img") ? [copy(element)] : [];
  }

  function vote(form) {
    const choices = all("[type=radio] + span", form);
    const replies = all("template", form).filter((reply) => reply.dataset.within !== "Infinity");
    const rows = replies.map(({ dataset, content }, i) => {
      const answer = choices[i] ? copy(choices[i]) : make("span", "", rounded(+dataset.value, +dataset.within));
      const mark = make("b", "vote-mark", dataset.correct === "true" ? "✓" : "✗");
      const row = make("li", "", answer, mark, make("p", "vote-why", content.cloneNode(true)));
      row.dataset.correct = dataset.correct;
      return row;
    });
    const asked = make("p", "vote-question", ...copy(form.querySelector("legend")).childNodes);
    const list = make(choices.length ? "ol" : "ul", "", ...rows);
    return make("div", "vote", asked, list, make("details", "", make("summary", "", "Reveal")));
  }

  function rounded(value, within) {
    const digits = Math.floor(Math.log10(Math.abs(value))) - Math.floor(Math.log10(within)) + 1;
    const maximumSignificantDigits = Math.min(Math.max(digits || 0, 2), 7);
    const notation = value && Math.abs(value) < 1e-6 ? "scientific" : "standard";
    return value.toLocaleString("en", { maximumSignificantDigits, notation }).replaceAll("-", "−");
  }

  // Cuts a block at its middle row, item, line or sentence. Gives null if it has none.
  function halves(block) {
    if (block.matches(".vote, .slide-explorer, .slide-figure")) return null;
    if (block.matches(".slide-code")) {
      const languages = [...block.children].map(halves);
      if (!languages.some(Boolean)) return null;
      return [0, 1].map((i) => make("div", "slide-code", ...languages.map((parts, n) => parts?.[i] ?? copy(block.children[n]))));
    }
    const starter = all(".exercise > * + * + .highlight-python", block);
    const cuts = starter.length ? starter : all("tbody > tr + tr, li + li, dd + dt, .admonition > :nth-child(n + 3)", block);
    const points = cuts.map((cut) => [cut.parentNode, [...cut.parentNode.childNodes].indexOf(cut)]);
    const texts = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
    while (!cuts.length && texts.nextNode()) {
      const text = texts.currentNode;
      const ends = text.data.matchAll(text.parentElement.closest("pre") ? /\n/g : /[.?] /g);
      points.push(...[...ends].map((end) => [text, end.index + 1]));
    }
    if (!points.length) return null;
    const [first, second] = ["setEnd", "setStart"].map((side) => {
      const range = new Range();
      range.selectNodeContents(block);
      range[side](...points[(points.length - 1) >> 1]);
      const half = block.cloneNode();
      half.append(range.cloneContents());
      return half;
    });
    if (![first, second].every((half) => half.textContent.trim())) return null;
    const [head, title] = ["thead", ".admonition-title"].map((kind) => first.querySelector(kind));
    if (head) (second.closest("table") ?? second.querySelector("table"))?.prepend(copy(head));
    if (title) second.prepend(copy(title));
    second.querySelector("details:not(:has(summary))")?.prepend(make("summary", "", "Solution, continued"));
    const [before, after] = [first, second].map((half) => half.closest("ol") ?? half.querySelector("ol"));
    if (before && after) after.start = before.start + before.children.length;
    return [first, second];
  }

  // From blocks to slides

  function fits(body, scale) {
    body.style.setProperty("--scale", scale);
    const fitsNow = () => body.scrollHeight * scale <= body.parentNode.clientHeight && body.scrollWidth <= body.clientWidth;
    const folded = all("details", body);
    if (!fitsNow()) return false;
    for (const details of folded) details.open = true;
    const fitsOpen = fitsNow();
    for (const details of folded) details.open = false;
    return fitsOpen;
  }

  // Tries each layout in present.css with every width of row, and keeps the largest pictures.
  function arrange(holder) {
    const boxes = all(".explorer-panel > svg", holder).map((svg) => svg.viewBox.baseVal);
    const sizes = boxes.map(({ width, height }) => ({ width: width + 9, height })); // with margins
    const sum = (numbers) => numbers.reduce((a, b) => a + b);
    const runs = sizes.flatMap((_, i) => sizes.slice(i).map((_, n) => sizes.slice(i, i + n + 1)));
    const widths = runs.map((run) => sum(run.map(({ width }) => width)));
    let best = { zoom: 0 };
    for (const layout of ["below", "split", "beside", "tall"]) {
      holder.dataset.layout = layout;
      const [room, buttons] = all(".explorer-panels, .explorer-buttons", holder);
      const floor = (layout === "tall" && holder.querySelector(".prompts")?.offsetTop) || holder.offsetHeight;
      // Leave a line spare, since a readout's words may grow.
      if (layout !== "below" && buttons.offsetTop + buttons.offsetHeight + 30 > floor) continue;
      for (const across of widths.filter((width) => sizes.every((size) => size.width <= width))) {
        const rows = [];
        let used = Infinity;
        for (const { width, height } of sizes) {
          const wraps = used + width > across + 1;
          used = wraps ? width : used + width;
          rows.push(wraps ? height : Math.max(rows.pop(), height));
        }
        const zoom = Math.min((room.offsetWidth - 4) / across, room.offsetHeight / sum(rows));
        if (zoom >= best.zoom) best = { layout, across, zoom };
      }
    }
    holder.dataset.layout = best.layout;
    holder.style.cssText = `--inch: ${best.zoom * 72}px; --across: ${best.zoom * best.across + 2}px`;
  }

  // Adds a section's slides to the stage, hidden, and returns them.
  function layOut(section, stage) {
    const queue = [...section.children].flatMap(blocksOf);
    const slides = [];
    let body = null; // of the slide being filled, or null once that is closed
    const begin = () => {
      body = make("div", "slide-body");
      const { localName, childNodes } = titleOf(section);
      const title = make(slides.length ? "h2" : localName, "", ...childNodes);
      const slide = stage.appendChild(make("div", "slide", title, make("div", "slide-room", body)));
      slide.dataset.section = section.id;
      slides.push(slide);
    };
    // Moves blocks from the queue to the slide, if they fit at this scale.
    const add = (blocks, scale) => {
      body.append(...blocks);
      const added = fits(body, scale);
      if (added) queue.splice(0, blocks.length);
      else for (const block of blocks) block.remove();
      return added;
    };
    while (queue.length) {
      const [block, next] = queue;
      const besideFigure = body?.querySelector(".slide-figure");
      if (!body || (body.firstChild && (block.matches(SOLO) || (besideFigure && !block.matches("p"))))) begin();
      if (block.matches(".slide-explorer")) {
        body.append(queue.shift());
        if (next?.matches(".try") && next.querySelector("li")) block.append(prompts(queue.shift()));
        arrange(block);
        body = null;
        continue;
      }
      if (block.matches(".slide-code") && next?.matches(".slide-explorer, .slide-figure") && !hasR(block)) {
        // Code that only draws the next slide's picture is not worth a slide of its own.
        if (!body.firstChild || !add([block], SNUG)) queue.shift();
        continue;
      }
      // A run is the blocks that should stay together.
      const ends = (each, i) => !leadsInto(queue[i - 1] ?? body.lastChild, each, queue[i + 1]);
      const run = queue.slice(0, queue.findIndex(ends) + 1);
      if (body.firstChild) {
        const last = !queue[run.length] || queue[run.length].matches(`${SOLO}, .vote`);
        const snug = last || besideFigure || body.textContent.length < 200;
        // A closing paragraph that reads a result is no use on the slide after it.
        const readsResult = last && block.matches("p") && body.lastChild.matches(".cell_output, :has(table)");
        if (!add(run, readsResult ? SMALLEST : snug ? SNUG : 1)) begin();
      } else if (!run.some((_, i) => add(run.slice(0, run.length - i), SMALLEST))) {
        const parts = halves(block);
        if (parts) queue.splice(0, 1, ...parts);
        else body.append(queue.shift());
      }
      if (body.querySelector("details, .recap")) body = null; // what follows may give the answer away
    }
    slides.forEach(finish);
    return slides;
  }

  // Gives a slide the largest type that fits.
  function finish(slide) {
    const body = slide.querySelector(".slide-body");
    if (!body.querySelector(".slide-explorer")) {
      let percent = body.querySelector(".vote") ? 120 : 100;
      while (!fits(body, percent / 100) && percent > 30) percent -= 2;
    }
    slide.classList.add("measured");
    slide.hidden = true;
  }

  const hasR = (code) => code.children.length > 1;

  // Whether a block should share its slide with the next.
  function leadsInto(previous, block, next) {
    if (block.matches(".slide-code, .cell_output")) return next?.matches(".cell_output");
    if (!block.matches("p") || !next || next.matches(SOLO)) return false;
    if (next.matches(".slide-code")) return previous?.matches("p") && hasR(next);
    return next.matches("div.math") || block.textContent.endsWith(":");
  }

  // The things to try appear under their explorer, one a click.
  function prompts(box) {
    const items = all(":scope > :is(ol, ul) > li, :scope > p:not(.admonition-title)", box);
    const label = (i) => make("b", "", `Try ${i + 1}/${items.length}`);
    return make("div", "prompts", ...items.map((item, i) => make("div", "prompt", label(i), make("div", "", ...item.childNodes))));
  }

  return { all, make, titleOf, layOut, giveBack };
})();
