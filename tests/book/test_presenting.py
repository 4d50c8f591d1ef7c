"""Slides, handouts and the lecture guide, as an instructor meets them."""

import re
from itertools import pairwise

import pytest
from bs4 import BeautifulSoup

from tests.book.pages import CHAPTERS, source

pytestmark = pytest.mark.needs_browser

FIRST = "book/frogs/probabilities"
SLIDE = ".slide:not([hidden])"

# Clicks through a whole deck, and reports what leaves the slide, collides or is too small to read.
WALK = """() => {
  const faults = new Set(), seen = [];
  const counter = () => document.querySelector(".deck-counter").textContent;
  const floor = document.querySelector(".deck-bar").getBoundingClientRect().top;
  function inspect(slide) {
    const fault = (what, where) => faults.add(`${counter()}: ${what}: ${where.slice(0, 40)}`);
    const outside = (box) =>
      box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > floor;
    const texts = document.createTreeWalker(slide, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const { data, parentElement: parent } = texts.currentNode;
      if (!data.trim() || parent.closest("svg, .math")) continue;
      if (!parent.checkVisibility({ visibilityProperty: true })) continue;
      const range = new Range();
      range.selectNode(texts.currentNode);
      if (outside(range.getBoundingClientRect())) fault("overflows", data);
      const block = parent.closest(".slide-body, .slide");
      const scale = block.getBoundingClientRect().width / block.offsetWidth;
      if (parseFloat(getComputedStyle(parent).fontSize) * scale < 16) fault("small type", data);
    }
    for (const each of slide.querySelectorAll("svg.figure, mjx-math, .admonition, table")) {
      if (outside(each.getBoundingClientRect())) fault("overflows", each.localName);
    }
    for (const svg of slide.querySelectorAll("svg.figure")) {
      if (svg.getScreenCTM().a < 1.3) fault("small picture", svg.ariaLabel);
    }
    const parts = [...slide.querySelectorAll(
      ".explorer-panel, .explorer-readout, .explorer-control, .explorer button, .prompts, h2")];
    parts.forEach((part, i) => parts.slice(0, i).forEach((other) => {
      const [a, b] = [part, other].map((each) => each.getBoundingClientRect());
      const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
      if (across > 1 && down > 1) fault("collides", `${part.className} ${other.className}`);
    }));
    seen.push(slide.innerText);
  }
  for (let before; before !== counter() + seen.at(-1); ) {
    const slide = () => document.querySelector(".slide:not([hidden])");
    inspect(slide());
    for (const input of slide().querySelectorAll("[type=range]")) {
      for (const end of [input.min, input.max]) {
        input.value = end;
        input.dispatchEvent(new Event("input"));
        inspect(slide());
      }
    }
    for (const button of slide().querySelectorAll(".explorer button")) {
      button.click();
      inspect(slide());
    }
    before = counter() + seen.at(-1);
    document.querySelector("[aria-label=Forward]").click();
    seen.push(slide().innerText);
  }
  return { faults: [...faults], text: seen.join(" "), ended: counter() };
}"""


def presenting(page):
    page.wait_for_selector(".deck-counter:not(:empty)")
    return page


def start(page):
    page.get_by_role("button", name="Present", exact=True).click()
    return presenting(page)


def number(page):
    return int(page.inner_text(".deck-counter").split("/")[0])


def page_to(page, selector):
    for _ in range(100):
        if page.locator(f"{SLIDE} {selector}").count():
            return page.locator(f"{SLIDE} {selector}")
        page.keyboard.press("PageDown")
    pytest.fail(f"No slide has {selector}")


def walk(page):
    result = page.evaluate(WALK)
    assert result["faults"] == []
    at, total = result["ended"].split(" / ")
    assert at == total
    return " ".join(result["text"].split())


def test_a_lecture_reveals_a_vote_and_works_an_explorer(visit):
    page = start(visit(FIRST))
    assert page.evaluate("Boolean(document.fullscreenElement)")
    assert "From ponds to probabilities" in page.inner_text(SLIDE)

    vote = page_to(page, ".vote")
    at = number(page)
    assert "75%" in vote.inner_text() and "✓" not in vote.inner_text()
    page.keyboard.press("PageDown")
    assert number(page) == at
    assert vote.locator("li", has_text="✓").inner_text().startswith("75%")
    assert "doubles the probability" in vote.inner_text()
    page.keyboard.press("PageUp")
    assert "✓" not in vote.inner_text()
    page.keyboard.press("s")
    assert number(page) == at + 1

    explorer = page_to(page, ".explorer")
    readout, slider = explorer.locator(".explorer-readout"), explorer.locator("[name=b1]")
    before = readout.inner_text()
    slider.click(position={"x": 20, "y": 10})
    moved = readout.inner_text()
    assert moved != before
    page.keyboard.press("ArrowRight")  # as some clickers send
    assert readout.inner_text() == moved
    assert "Try 2" in page.inner_text(SLIDE)
    page.keyboard.press("Tab")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ArrowRight")
    assert readout.inner_text() != moved
    at = number(page)
    for _ in range(2):
        page.keyboard.press("PageDown")
    assert number(page) == at + 1


def test_dragging_on_a_heatmap_follows_the_pointer_on_a_larger_screen(visit):
    page = presenting(visit("book/frogs/grid", width=1920, height=1080, query="present"))
    explorer = page_to(page, ".explorer")
    box = explorer.locator(".explorer-pad").bounding_box()
    page.mouse.click(box["x"] + box["width"] - 2, box["y"] + 2)
    for slider in explorer.locator("input").all():
        assert float(slider.input_value()) == pytest.approx(
            float(slider.get_attribute("max")), abs=0.3
        )


def test_keys(visit):
    page = presenting(visit(FIRST, query="present"))
    total = page.locator(".slide").count()
    for key, expected in [
        ("Space", 2),
        ("ArrowLeft", 1),
        ("PageUp", 1),
        ("End", total),
        ("Home", 1),
    ]:
        page.keyboard.press(key)
        assert number(page) == expected
    lit = page.screenshot()
    page.keyboard.press("b")
    assert page.screenshot() != lit
    page.keyboard.press("PageDown")
    assert page.screenshot() == lit
    page.keyboard.press("d")
    assert page.get_attribute("html", "data-theme") == "dark"
    code = page_to(page, ".slide-code").first
    assert "read.csv" not in code.inner_text()
    page.keyboard.press("r")
    assert "read.csv" in code.inner_text()
    page.select_option(".deck-sections", "practise")
    assert "Practise" in page.inner_text(f"{SLIDE} h2")


def test_n_opens_the_next_chapter_from_any_slide(visit):
    page = presenting(visit(FIRST, query="present"))
    page.keyboard.press("n")
    page.wait_for_url("**/scoring.html?present")
    assert "Scoring a guess" in presenting(page).inner_text(SLIDE)


def test_output_follows_its_code_however_long_the_other_language_is(visit):
    page = presenting(visit("book/fishers/animals", query="present#fit-the-random-slopes"))
    for _ in ("Python", "R"):
        code = page.locator(f"{SLIDE} .slide-code pre:visible").bounding_box()
        output = page.locator(f"{SLIDE} .cell_output").first.bounding_box()
        assert 0 < output["y"] - code["y"] - code["height"] < 30
        page.keyboard.press("r")


def test_a_table_names_its_rows_in_the_corner(visit):
    page = presenting(visit("book/goats/comparing", query="present#which-model"))
    headings = page.locator(f"{SLIDE} thead th")
    assert headings.all_inner_texts() == ["model", "parameters", "aic", "delta_aic"]
    assert headings.first.evaluate("th => getComputedStyle(th).textAlign") == "left"


def test_an_address_can_name_the_first_section_to_show(visit):
    page = presenting(visit(FIRST, query="present#practise"))
    assert "Practise" in page.inner_text(f"{SLIDE} h2")


def test_leaving_restores_the_page_and_keeps_the_place(visit):
    page = visit(FIRST)
    page.locator(".btn-present").focus()
    page.evaluate("document.querySelector('#predict').scrollIntoView({behavior: 'instant'})")
    state = """[document.querySelector("article").innerHTML, scrollY,
                document.documentElement.dataset.theme]"""
    before = page.evaluate(state)
    page.keyboard.press("Enter")
    assert "Predict" in presenting(page).inner_text(f"{SLIDE} h2")
    page_to(page, "details.solution[open]")
    at = number(page)
    page.keyboard.press("d")
    page.keyboard.press("Escape")
    page.wait_for_function("!document.fullscreenElement")
    # The theme takes a moment to give wide code its tab stop back.
    page.wait_for_function(
        f"before => String({state}) === String(before)", arg=before, timeout=5000
    )
    page.keyboard.press("Enter")
    assert number(presenting(page)) == at


def test_a_link_from_the_guide_leads_to_its_slides(visit):
    page = visit("book/instructors/lectures")
    page.get_by_role("link", name="Play: walk on the map").click()
    page.wait_for_selector(".btn-present")
    page.wait_for_function("document.querySelector(':target').getBoundingClientRect().top < 200")
    page.locator(".btn-present").dispatch_event("click")
    assert "walk on the map" in presenting(page).inner_text(f"{SLIDE} h2")


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_every_slide_fits_and_no_paragraph_is_lost(visit, chapter):
    page = visit(chapter)
    paragraphs = page.locator("article p:not(.admonition-title, :has(.math))").all_inner_texts()
    explorers = page.locator(".explorer").count()
    page.evaluate("document.documentElement.requestFullscreen = undefined")  # stay at 1280 by 720
    shown = walk(start(page))
    assert [text for text in paragraphs if " ".join(text.split()) not in shown] == []
    assert page.locator(".slide .explorer").count() == explorers


def test_blocks_too_long_for_a_slide_are_cut_and_lose_nothing(visit):
    def many(pattern):
        return "".join(pattern.format(n) for n in range(60))

    page = visit(FIRST)
    blocks = (
        f"<p>{many('This is sentence{}x of a very long paragraph. ')}</p>"
        f"<ol>{many('<li>item{}x</li>')}</ol>"
        f"<div class='highlight'><pre>{many('<span>line{}x</span>&#10;')}</pre></div>"
        f"<table><thead><tr><th>Head</th></tr></thead>{many('<tr><td>row{}x</td></tr>')}</table>"
    )
    page.locator("#twenty-ponds").evaluate(
        "(at, html) => at.insertAdjacentHTML('beforeend', html)", blocks
    )
    shown = walk(start(page))
    for kind in ("sentence", "item", "line", "row"):
        assert set(re.findall(rf"{kind}(\d+)x", shown)) == set(map(str, range(60)))
    tables = page.locator(".slide table", has_text=re.compile(r"row\d+x")).all_text_contents()
    assert len(tables) > 1 and all(table.startswith("Head") for table in tables)


def test_only_chapters_have_the_button(visit):
    assert visit("book/reference/data").locator(".btn-present").count() == 0


def test_a_handout_is_light_and_hides_solutions_answers_and_navigation(visit):
    page = visit(FIRST, dark=True)
    page.locator(".solution summary").nth(1).click()
    page.get_by_label("75%").check()
    page.get_by_role("button", name="Check").first.click()
    private = ["return odds / (1 + odds)", "Right.", "Present", "On this page", "Reset"]
    assert all(text in page.inner_text("body") for text in private)

    page.emulate_media(media="print")
    printed = page.inner_text("body")
    assert [text for text in private if text in printed] == []
    assert "From ponds to probabilities" in printed and "def my_plogis" in printed
    assert not page.get_by_label("75%").is_visible()
    assert page.locator(".explorer svg").first.is_visible()
    inks = page.locator("article :is(h1, p, td, pre span, .explorer svg):visible").evaluate_all(
        "all => all.map(each => getComputedStyle(each).color)"
    )
    assert max(int(part) for ink in inks for part in re.findall(r"\d+", ink)[:3]) < 128


def test_the_guide_has_every_vote_with_its_answer(visit):
    votes = visit("book/instructors/lectures").locator("ol.votes > li").all_inner_texts()
    assert len(votes) == sum(len(re.findall(r"^ask\(", source(page), re.M)) for page in CHAPTERS)
    assert all(vote.count("✓") == 1 and "✗" in vote for vote in votes)
    assert "75% ✓" in votes[0]


def test_each_plan_fills_its_time_without_gaps():
    plans = source("book/instructors/lectures").split("\n## ")[1:]
    rows = [re.findall(r"^\| (\d+)\D(\d+) \|", plan, re.M) for plan in plans]
    assert [(plan[0][0], plan[-1][1]) for plan in rows] == [("0", "50")] * 4 + [("0", "110")]
    assert all(this[1] == then[0] for plan in rows for this, then in pairwise(plan))


def test_lectures_move_forward_and_name_only_what_is_on_their_slides(site):
    def read(page):
        return BeautifulSoup((site / f"{page}.html").read_text("utf-8"), "html.parser")

    offers = {}  # what each section has, in the book's order
    for chapter in CHAPTERS:
        for section in read(chapter).select("article section section"):
            names = [each.text for each in section.select(".explorer button, .explorer option")]
            names += ["explorer"] * len(section.select(".explorer"))
            names += ["vote"] * len(section.select(".question [type=radio]"))
            offers[f"{chapter.replace('book', '..')}.html#{section['id']}"] = names
    lectures = read("book/instructors/lectures").select("section[id^=lecture-]")
    assert len(lectures) == 4
    for lecture in lectures:
        places = [list(offers).index(link["href"]) for link in lecture.select("td a")]
        assert places and places == sorted(places)
        for row in lecture.select("tbody tr"):
            offered = [name.lower() for link in row.select("a") for name in offers[link["href"]]]
            for bold in row.select("strong"):
                assert any(name.startswith(bold.text.lower().rstrip(".")) for name in offered), bold
