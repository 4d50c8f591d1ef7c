// One listener marks every question on the page, however many times this script is included.
window.markQuestion ??= (event) => {
  const form = event.target;
  if (!form.matches(".question")) return;
  event.preventDefault();
  const verdict = form.querySelector(".question-verdict");
  const typed = form.elements.answer.value.trim().replace("−", "-");
  // A comma may mark thousands or decimals, so try both readings.
  const thousands = /^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(typed) ? typed.replaceAll(",", "") : "";
  const readings = [thousands, typed.replaceAll(",", ".")].filter(Boolean).map((text) => {
    const [top, bottom = 1, more] = text.split("/"); // odds are often typed as 7/3
    return top.trim() && more === undefined && Number(bottom) ? top / bottom : NaN;
  });
  const reply = [...form.querySelectorAll("template")].find(({ dataset }) =>
    readings.some((number) => Math.abs(number - dataset.value) <= dataset.within * (1 + 1e-9)),
  );
  verdict.dataset.correct = reply?.dataset.correct ?? "";
  if (reply) {
    const word = document.createElement("b");
    word.textContent = reply.dataset.correct === "true" ? "✓ Right. " : "✗ Not quite. ";
    verdict.replaceChildren(word, reply.content.cloneNode(true));
  } else {
    const choices = form.querySelector("[type=radio]");
    verdict.textContent = choices ? "Choose an answer first." : "Type one number, such as 0.25.";
  }
};
document.addEventListener("submit", window.markQuestion);

// Jupyter would take Enter and the arrows for its own shortcuts. It keeps Shift+Enter and the like.
window.keepQuestionKeys ??= (event) => {
  const plain = !(event.shiftKey || event.ctrlKey || event.metaKey || event.altKey);
  if (plain && event.target.matches(".jp-OutputArea .question *")) event.stopPropagation();
};
document.addEventListener("keydown", window.keepQuestionKeys, { capture: true });
