// Turns a chapter into slides. They are laid out by measuring on a stage of 1280 by 720, which
// is then scaled to the screen, so slide 12 is the same at the desk and in the lecture room.
(() => {
  const SNUG = 0.88; // type may shrink this far to keep neighbours together
  const SMALLEST = 0.8; // a block that needs less than this is cut in two
  const SOLO = ".slide-explorer, .slide-figure, .exercise, .recap"; // these start a slide
  const html = document.documentElement;
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  let showing = null; // the deck, while there is one
  let place = 0;
  let lastStart = null; // starting from the same section again resumes where we left off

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
    showing.borrowed.set(marker, element);
    return element;
  }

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

  function layOut(section, stage) {
    const heading = section.querySelector("h1, h2, h3");
    const queue = [...section.children].flatMap(blocksOf);
    const bodies = [];
    let body = null;
    const begin = () => {
      body = make("div", "slide-body");
      const title = make(bodies.length ? "h2" : heading.localName, "", ...copy(heading).childNodes);
      const slide = stage.appendChild(make("div", "slide", title, make("div", "slide-room", body)));
      slide.dataset.section = section.id;
      bodies.push(body);
    };
    const add = (blocks, scale) => {
      body.append(...blocks);
      if (fits(body, scale)) return queue.splice(0, blocks.length);
      for (const block of blocks) block.remove();
      return null;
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
      if (block.matches(".slide-code") && next?.matches(".slide-explorer, .slide-figure") && !block.children[1]) {
        // Code that only draws the next slide's picture is not worth a slide of its own.
        if (!body.firstChild || !add([block], SNUG)) queue.shift();
        continue;
      }
      const ends = (each, i) => !leadsInto(queue[i - 1] ?? body.lastChild, each, queue[i + 1]);
      const run = queue.slice(0, queue.findIndex(ends) + 1);
      const last = !queue[run.length] || queue[run.length].matches(`${SOLO}, .vote`);
      if (body.firstChild) {
        if (!add(run, last || besideFigure || body.textContent.length < 200 ? SNUG : 1)) begin();
      } else if (!run.some((_, i) => add(run.slice(0, run.length - i), SMALLEST))) {
        const parts = halves(block);
        if (parts) queue.splice(0, 1, ...parts);
        else body.append(queue.shift());
      }
      if (body.querySelector("details, .recap")) body = null; // what follows may give the answer away
    }
    for (const each of bodies) {
      let scale = each.querySelector(".vote") ? 1.2 : 1;
      while (!each.querySelector(".slide-explorer") && !fits(each, scale) && scale > 0.3) scale = Math.round(scale * 50 - 1) / 50;
      each.closest(".slide").hidden = true;
    }
    return bodies.map((each) => each.closest(".slide"));
  }

  // Whether a block should share its slide with the next.
  function leadsInto(previous, block, next) {
    if (block.matches(".slide-code, .cell_output")) return next?.matches(".cell_output");
    if (!block.matches("p") || !next || next.matches(SOLO)) return false;
    if (next.matches(".slide-code")) return previous?.matches("p") && next.children[1];
    return next.matches("div.math") || block.textContent.endsWith(":");
  }

  // The things to try appear under their explorer, one a click.
  function prompts(box) {
    const items = all(":scope > :is(ol, ul) > li, :scope > p:not(.admonition-title)", box);
    const label = (i) => make("b", "", `Try ${i + 1}/${items.length}`);
    return make("div", "prompts", ...items.map((item, i) => make("div", "prompt", label(i), make("div", "", ...item.childNodes))));
  }

  // Showing them

  function go(index) {
    const { slides, deck } = showing;
    place = Math.max(0, Math.min(index, slides.length - 1));
    slides.forEach((slide, i) => (slide.hidden = i !== place));
    if (!slides[place].querySelector(".prompt.current")) slides[place].querySelector(".prompt")?.classList.add("current");
    deck.querySelector(".deck-counter").textContent = `${place + 1} / ${slides.length}`;
    deck.querySelector(".deck-sections").value = slides[place].dataset.section;
    deck.style.setProperty("--progress", (place + 1) / slides.length);
    deck.classList.toggle("at-end", place === slides.length - 1);
    deck.focus();
  }

  const goToSection = (id) => go(showing.slides.findIndex((slide) => slide.dataset.section === id));

  // One click: the next thing to try, or the reveal, or else the next slide.
  function step(by) {
    const slide = showing.slides[place];
    const prompt = slide.querySelector(".prompt.current");
    const neighbour = by > 0 ? prompt?.nextElementSibling : prompt?.previousElementSibling;
    const details = slide.querySelector(by > 0 ? "details:not([open])" : "details[open]");
    if (neighbour) for (const each of [prompt, neighbour]) each.classList.toggle("current");
    else if (details) details.open = by > 0;
    else go(place + by);
  }

  const fillScreen = () => html.requestFullscreen?.().catch(() => {}); // if refused, the window will do
  const fitWindow = () => showing?.deck.style.setProperty("--fit", Math.min(innerWidth / 1280, innerHeight / 720));
  const ACTIONS = [
    { keys: ["PageUp", "ArrowLeft", "ArrowUp"], label: "‹", name: "Back", act: () => step(-1) },
    { keys: ["PageDown", "ArrowRight", "ArrowDown", " "], label: "›", name: "Forward", act: () => step(1) },
    { keys: ["s"], label: "Skip", act: () => go(place + 1) },
    { keys: ["Home"], act: () => go(0) },
    { keys: ["End"], act: () => go(Infinity) },
    { keys: ["b", "."], act: () => showing.deck.classList.add("blank") },
    { keys: ["r"], label: "Python / R", act: () => showing.deck.classList.toggle("in-r") },
    { keys: ["d"], label: "Light / dark", act: () => (html.dataset.theme = html.dataset.theme === "dark" ? "light" : "dark") },
    { keys: ["f", "F5"], label: "Full screen", act: fillScreen },
    { keys: ["Escape"], label: "Leave", act: leave },
  ];

  function onKey(event) {
    if (!showing?.slides || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const action = ACTIONS.find(({ keys }) => keys.includes(key));
    if (key === "Tab") showing.tabbed = true;
    // Some clickers send arrows, so a control keeps those only if the Tab key led to it.
    const ownKeys = event.target.matches("input, select") ? /^(Arrow|Home|End| )/ : /^ /;
    if (!action || (showing.tabbed && event.target !== showing.deck && ownKeys.test(key))) return;
    event.preventDefault();
    event.stopPropagation();
    if (showing.deck.classList.contains("blank") && key !== "Escape") showing.deck.classList.remove("blank");
    else action.act();
  }

  function toolbar(sections) {
    const options = sections.map((section) => new Option(copy(section.querySelector("h1, h2, h3")).textContent, section.id));
    const menu = Object.assign(make("select", "deck-sections", ...options), { ariaLabel: "Go to a section" });
    menu.addEventListener("change", () => goToSection(menu.value));
    const buttons = ACTIONS.filter(({ label }) => label).map(({ label, name, act }) =>
      Object.assign(make("button", "", label), { ariaLabel: name ?? label, onclick: act }),
    );
    const next = document.querySelector("a.right-next:has(.section-number)");
    const onward = next ? [Object.assign(make("a", "deck-onward", "Next chapter"), { href: `${next.href}?present` })] : [];
    return make("div", "deck-bar", menu, ...buttons, ...onward, Object.assign(make("span", "deck-counter"), { role: "status" }));
  }

  async function present() {
    if (showing) return;
    showing = { borrowed: new Map() };
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
    // An explorer's readout takes up room only once its table is unpacked.
    for (let tries = 0; tries < 100 && document.querySelector(".explorer:not(.ready)"); tries++) {
      await new Promise((resume) => setTimeout(resume, 50));
    }
    const sections = all("article.bd-article section:has(> :is(h1, h2, h3))");
    const reading = sections.findLast((section) => section.getBoundingClientRect().top < innerHeight / 3);
    const named = sections.find((section) => `#${section.id}` === location.hash);
    const start = (location.search === "?present" && named) || reading || sections[0];
    const stage = make("div", "deck-stage bd-article", toolbar(sections));
    const deck = Object.assign(make("div", "deck bd-content", stage), { tabIndex: -1, role: "main" });
    deck.addEventListener("pointerdown", () => {
      showing.tabbed = false;
      deck.classList.remove("blank");
    });
    Object.assign(showing, { deck, scroll: scrollY, theme: html.dataset.theme });
    document.body.append(deck);
    html.classList.add("presenting");
    showing.slides = sections.flatMap((section) => layOut(section, stage));
    stage.append(stage.firstChild); // the bar comes last for the Tab key
    fitWindow();
    if (start === lastStart) go(place);
    else goToSection(start.id);
    lastStart = start;
  }

  function leave() {
    if (!showing?.slides) return;
    const { borrowed, deck, scroll, theme } = showing;
    showing = null;
    for (const [marker, element] of borrowed) marker.replaceWith(element);
    deck.remove();
    html.classList.remove("presenting");
    html.dataset.theme = theme;
    if (document.fullscreenElement) document.exitFullscreen();
    if (location.search === "?present") history.replaceState(null, "", location.pathname + location.hash);
    document.querySelector(".btn-present").focus({ preventScroll: true });
    scrollTo({ top: scroll, behavior: "instant" });
  }

  addEventListener("load", () => {
    if (!document.querySelector("h1 + ol.stages, h1 > .section-number")) return; // chapters only
    const button = make("button", "btn btn-sm btn-present", "Present");
    button.addEventListener("click", () => {
      fillScreen();
      present();
    });
    document.querySelector(".article-header-buttons").prepend(button);
    addEventListener("keydown", onKey, true);
    addEventListener("resize", fitWindow);
    addEventListener("beforeprint", leave);
    // In full screen the browser keeps Escape for itself.
    document.addEventListener("fullscreenchange", () => document.fullscreenElement || leave());
    if (location.search === "?present") present();
  });
})();
