// In Jupyter, the controls are traits and the tables come from the kernel.

export default {
  render({ model, el }) {
    el.innerHTML = model.get("_markup");
    const root = el.firstElementChild;
    let timer;

    // Jupyter would take the arrows to fold or leave the cell. It keeps Shift+Enter and the like.
    root.addEventListener("keydown", (event) => {
      if (!(event.shiftKey || event.ctrlKey || event.metaKey || event.altKey)) event.stopPropagation();
    });

    // Python hears of a move once the hand pauses, unless the picture is waiting on it.
    const player = play(root, (values, drawn) => {
      clearTimeout(timer);
      timer = setTimeout(() => {
        for (const [name, value] of Object.entries(values)) model.set(name, value);
        model.save_changes();
      }, drawn ? 60 : 0);
    });

    function follow(trait, react) {
      model.on(`change:${trait}`, () => react(model.get(trait)));
      react(model.get(trait));
    }
    for (const name of player.names) follow(name, (value) => player.set({ [name]: value }));
    follow("_still", (bytes) => player.load("still", bytes));
    follow("_table", async (bytes) => {
      await player.load("table", bytes);
      root.classList.toggle("tabled", bytes.byteLength > 0);
    });
    model.send("table");
  },
};
