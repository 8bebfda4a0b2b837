// Shows the view that the kernel sends, and sends back clicks. The rules are all in Python.
// Text enters the page only as text nodes, so no name can become markup.

const SVG = "http://www.w3.org/2000/svg";
const SCALE = 1.6;
const MOST_BUTTONS = 8;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== null) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);
const div = (name, ...children) => html("div", { class: name }, ...children);

function drawText(text) {
  const { x, y, size, width } = text;
  const backing = { x: x - width / 2 - 1, y: y - 0.6 * size, width: width + 2, height: 1.2 * size };
  const font = { "font-size": size, "font-weight": text.bold ? "bold" : null, fill: text.color };
  return svg(
    "g",
    {},
    text.backed && svg("rect", { ...backing, fill: "white" }),
    svg("text", { x, y: y + 0.34 * size, ...font }, text.text),
  );
}

function outline(shape, margin, attributes) {
  const [width, height] = [shape.width + 2 * margin, shape.height + 2 * margin];
  const corner = { x: shape.x - width / 2, y: shape.y - height / 2, rx: shape.radius + margin };
  return svg("rect", { ...corner, width, height, ...attributes });
}

function drawShape(shape) {
  const stroke = { stroke: "#22262b", "stroke-dasharray": shape.dashed ? "3 2" : null };
  const body = outline(shape, 0, { fill: shape.fill, "stroke-width": shape.thickness, ...stroke });
  return [body, ...shape.lines.map(drawText)];
}

function drawArrow({ curve, heads, color }) {
  const d = `M ${curve[0]} C ${curve.slice(1).join(" ")}`;
  const triangles = heads.map((points) => svg("polygon", { points: points.join(" "), fill: color }));
  return svg("g", {}, svg("path", { d, fill: "none", stroke: color }), triangles);
}

function drawWorld(shape, send) {
  const click = () => send("click", shape.world);
  const attributes = {
    class: "ql-world",
    role: "button",
    tabindex: shape.clickable ? 0 : null,
    "aria-label": shape.name,
    "aria-pressed": shape.picked,
    "data-key": `world ${shape.world}`,
    onclick: click,
    onkeydown: (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      click();
    },
  };
  const halo = shape.clickable && outline(shape, 3.5, { class: "ql-halo" });
  return svg("g", attributes, svg("title", {}, shape.name), halo, drawShape(shape));
}

function drawTable(view, send) {
  const { frame, arrows, texts, nodes, tags } = view.scene;
  // It shrinks to fit the page, but scrolls before its text gets too small.
  const style = `width: min(100%, ${SCALE * frame[2]}px); min-width: ${0.9 * frame[2]}px`;
  const picture = svg(
    "svg",
    { viewBox: frame.join(" "), style },
    nodes.map((shape) => drawWorld(shape, send)),
    svg("g", { class: "ql-overlay" }, arrows.map(drawArrow), texts.map(drawText)),
    tags.map((shape) => svg("g", { class: "ql-overlay" }, drawShape(shape))),
  );
  return div("ql-table", picture, div("ql-help", view.help));
}

function button(control, send) {
  const attributes = {
    class: `ql-${control.action}`,
    disabled: control.enabled ? null : "",
    "aria-pressed": control.pressed,
    "data-key": control.action === "pool" ? `pool ${control.value}` : control.text,
    onclick: () => send(control.action, control.value),
  };
  return html("button", attributes, control.text);
}

function menu({ label, controls }, send) {
  const onchange = ({ target }) => {
    const { action, value } = controls[target.selectedIndex];
    send(action, value);
  };
  const items = controls.map((c) => html("option", { selected: c.pressed ? "" : null }, c.text));
  return html("select", { "aria-label": label, "data-key": label, onchange }, items);
}

function drawRow(row, send) {
  const many = row.controls.length > MOST_BUTTONS;
  const controls = many ? menu(row, send) : row.controls.map((c) => button(c, send));
  return div("ql-field", div("ql-label", row.label), div("ql-row", controls, row.note));
}

function drawBoard(view, send, transcriptOpen) {
  const lines = (texts) => texts.map((line) => div(null, line));
  const message = { class: "ql-message", "data-tone": view.tone, role: "alert" };
  return [
    div("ql-row ql-bar", div("ql-title", view.title), view.bar.map((c) => button(c, send))),
    html(
      "div",
      { "aria-live": "polite" },
      div("ql-headline", view.headline),
      view.latest.length > 0 && div("ql-latest", lines(view.latest)),
      view.swap && div("ql-swap", view.swap),
      div("ql-instruction", view.instruction),
      html("ul", {}, view.offers.map((offer) => html("li", {}, offer))),
    ),
    drawTable(view, send),
    div(
      "ql-controls",
      view.rows.map((row) => drawRow(row, send)),
      view.message && html("div", message, view.message),
    ),
    html(
      "details",
      { open: transcriptOpen ? "" : null },
      html("summary", {}, "Transcript"),
      div("ql-transcript", lines(view.transcript)),
    ),
  ];
}

function render({ model, el }) {
  const board = html("div", {
    class: "ql-board tex2jax_ignore mathjax_ignore",
    "data-lm-suppress-shortcuts": "true", // keys go to the board, and not to JupyterLab
  });

  function show() {
    const view = model.get("view");
    const send = (action, value) => {
      board.setAttribute("aria-busy", "true");
      model.send({ action, value, turn: view.turn });
    };
    const focused = board.contains(document.activeElement) && document.activeElement.dataset.key;
    board.replaceChildren(...drawBoard(view, send, board.querySelector("details")?.open));
    board.setAttribute("aria-busy", "false");
    const keyed = [...board.querySelectorAll("[data-key]")];
    keyed.find((node) => node.dataset.key === focused)?.focus({ preventScroll: true });
  }

  show();
  el.append(board);
  model.on("change:view", show);
  return () => model.off("change:view", show);
}

export default { render };
