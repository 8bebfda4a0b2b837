// Shows the view that the kernel sends, and sends back clicks. The rules are all in Python.
// It is loaded after elements.js and graphs.js, as one module.

const MOST_BUTTONS = 8;
const PATIENCE = 3000; // milliseconds without an answer, before the board says so

// In pixels.
const WIDE = 700; // the least width at which the words stand beside the picture
const WORDS_BESIDE = 340; // their width there
const WORDS_UNDER = 295; // the height kept for them under it, unless they need more
const LAB_BARS = 155; // JupyterLab's bars, and the line of help
const OWN_BARS = 75; // the title and the transcript

const GONE = "This board has lost its kernel. Run this cell again to play.";
const LATE = "No answer from the kernel yet. If it was restarted or stopped, run this cell again.";

function button({ text, action, value, pressed, enabled }) {
  const attributes = {
    class: `ql-${action}`,
    disabled: enabled ? null : "",
    "aria-pressed": pressed,
    "data-action": action,
    "data-value": value,
  };
  return html("button", attributes, text);
}

function menu(label, controls) {
  const item = ({ text, value, pressed }) =>
    html("option", { value, selected: pressed ? "" : null }, text);
  const unchosen = !controls.some((c) => c.pressed) && item({ text: "", value: "", pressed: true });
  return html("select", { "aria-label": label }, unchosen, controls.map(item));
}

function drawRow({ label, controls }) {
  const choices = controls.length > MOST_BUTTONS ? menu(label, controls) : controls.map(button);
  return div("ql-row", div("ql-label", label), choices);
}

const lines = (texts) => texts.map((line) => div(null, line));

const drawMessage = (text, tone) =>
  html("div", { class: "ql-message", "data-tone": tone, role: "alert" }, text);

function drawWords(view, silence) {
  if (silence === GONE) return div("ql-words", drawMessage(GONE, "error"));
  return div(
    "ql-words",
    html(
      "div",
      { class: "ql-news", "aria-live": "polite" },
      html("div", { class: "ql-headline", "data-outcome": view.outcome }, view.headline),
      div("ql-latest", lines(view.latest)),
      div("ql-swap", view.swap),
    ),
    div("ql-controls", view.rows.map(drawRow)),
    div("ql-instruction", view.instruction),
    div("ql-row ql-actions", view.actions.map(button)),
    silence ? drawMessage(silence, "") : drawMessage(view.message, view.tone),
  );
}

function drawBoard(view, { width, words }, enlarged, silence) {
  // A frame of its own, as in Colab, grows with the board and says nothing of the screen.
  const height = (window.self === window.top ? window.innerHeight : 700) - LAB_BARS;
  const wide = width >= WIDE;
  const room = wide
    ? { width: width - WORDS_BESIDE, height: Math.max(height - OWN_BARS, 240) }
    : { width, height: Math.max(height - words, 130) };
  const columns = wide ? `grid-template-columns: minmax(0, 1fr) ${WORDS_BESIDE}px` : null;
  return [
    // Outside JupyterLab, the still picture is found by its name; in it, see board.css.
    html("style", {}, `.ql-still-${view.id}:not(.jp-OutputArea *) { display: none }`),
    div("ql-row ql-bar", div("ql-title", view.title), div("ql-row", view.bar.map(button))),
    html(
      "div",
      { class: "ql-main", style: columns },
      drawTable(view, room, enlarged),
      drawWords(view, silence),
    ),
    html(
      "details",
      {},
      html("summary", {}, "Transcript"),
      div("ql-transcript", lines(view.transcript)),
    ),
  ];
}

// JupyterLab may send clicks to a second thread of the kernel. There they would close the plots of
// a cell that is running, and the stop button could not reach them.
function takeTurnsWithCells(comm) {
  comm?.subshellStarted?.then(() => (comm.commsOverSubshells = "disabled"));
}

function render({ model, el }) {
  const board = html("div", {
    class: "ql-board tex2jax_ignore mathjax_ignore",
    "data-lm-suppress-shortcuts": "true", // keys go to the board, and not to JupyterLab
    tabindex: -1,
  });
  let size = {};
  let unanswered = []; // the clicks that were sent, oldest first
  let [turn, timer, late, enlarged] = [model.get("view").turn, null, false, false];

  // Jupyter's own model knows if its kernel has restarted, or if it was read from a file.
  let [own, closed] = [null, false];
  const gone = () => closed || own?.comm_live === false;

  function draw() {
    const focused = board.contains(document.activeElement);
    const silence = gone() ? GONE : late ? LATE : "";
    const width = board.clientWidth || size.width || WIDE; // a hidden board has none
    if (width !== size.width) size = { width, words: WORDS_UNDER };
    update(board, drawBoard(model.get("view"), size, enlarged, silence));
    // The picture gives way to long words, but does not grow back, so that worlds stay put.
    const words = board.querySelector(".ql-words").offsetHeight;
    if (width < WIDE && words > size.words) {
      size.words = words;
      update(board, drawBoard(model.get("view"), size, enlarged, silence));
    }
    board.setAttribute("aria-busy", unanswered.length > 0 && !gone());
    board.classList.toggle("ql-gone", gone());
    const lost = !board.contains(document.activeElement) || document.activeElement.disabled;
    if (focused && lost) board.focus({ preventScroll: true });
  }

  // Each scrolls only as far as it must, and the last has its way.
  function reveal(...parts) {
    for (const part of parts) {
      const node = board.querySelector(`${part}:not(:empty)`);
      node?.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
  }

  function wait() {
    clearTimeout(timer);
    if (unanswered.length === 0) return;
    timer = setTimeout(() => {
      late = true;
      draw();
      reveal(".ql-message");
    }, PATIENCE);
  }

  function send(action, value) {
    if (gone()) return reveal(".ql-message");
    // While the kernel is slow, the same click again is impatience, and not a second action.
    const last = unanswered.at(-1);
    if (last?.action === action && last.value === value) return;
    const click = { action, value, turn, id: Math.random().toString(36) };
    if (unanswered.push(click) === 1) wait();
    board.setAttribute("aria-busy", true);
    try {
      model.send(click);
    } catch {
      closed = true; // the kernel was shut down or replaced
      draw();
      reveal(".ql-message");
    }
  }

  function receive() {
    const view = model.get("view");
    const answered = unanswered.findIndex((click) => click.id === view.answered);
    const moved = view.turn !== turn;
    [unanswered, turn, late] = [unanswered.slice(answered + 1), view.turn, false];
    wait();
    draw();
    if (moved) centerOn(board, ".ql-pebbled");
    if (view.tone === "hint") centerOn(board, "[aria-pressed=true]");
    if (answered >= 0 && (moved || view.message)) reveal(".ql-main", ".ql-words", ".ql-message");
  }

  function press(target) {
    const { action, value } = target.closest("[data-action]")?.dataset ?? {};
    if (action === "zoom") {
      enlarged = !enlarged;
      draw();
      centerOn(board, ".ql-pebbled");
    } else if (action) send(action, Number(value));
  }

  // `detail` counts the clicks of a double click, whatever has come under the pointer meanwhile.
  board.onclick = (event) => (event.detail > 1 ? event.preventDefault() : press(event.target));
  board.onchange = ({ target }) => target.value && send("option", Number(target.value));
  board.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    const onWorld = event.target.matches(".ql-world");
    if (onWorld || event.repeat) event.preventDefault();
    if (onWorld && !event.repeat) press(event.target);
  };

  const resized = new ResizeObserver(() => requestAnimationFrame(draw));
  el.append(board);
  draw();
  resized.observe(board);
  window.addEventListener("resize", draw);
  model.on("change:view", receive);
  model.on("comm_live_update", draw);
  model.widget_manager?.get_model(model.get("view").id).then((found) => {
    own = found;
    takeTurnsWithCells(own.comm?.jsServicesComm);
    draw();
  });
  return () => {
    clearTimeout(timer);
    resized.disconnect();
    window.removeEventListener("resize", draw);
    model.off("change:view", receive);
    model.off("comm_live_update", draw);
  };
}

export default { render };
