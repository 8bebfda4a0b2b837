// Draws the models' scenes, as large as the room allows with both in sight.

const LARGEST = 1.6;
const LEGIBLE = 0.75;
const CAPTION = 18;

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

function drawWorld(shape) {
  const attributes = {
    class: shape.pebbled ? "ql-world ql-pebbled" : "ql-world",
    role: "button",
    tabindex: shape.clickable ? 0 : null,
    "aria-label": shape.name,
    "aria-pressed": shape.picked,
    "data-action": "click",
    "data-value": shape.world,
  };
  const halo = outline(shape, 3.5, { class: "ql-halo" });
  return svg("g", attributes, svg("title", {}, shape.name), halo, drawShape(shape));
}

function drawGraph({ frame, arrows, texts, nodes, tags, caption }, scale, style) {
  const picture = svg(
    "svg",
    { viewBox: frame.join(" "), width: scale * frame[2], height: scale * frame[3] },
    nodes.map(drawWorld),
    svg("g", { class: "ql-overlay" }, arrows.map(drawArrow), texts.map(drawText)),
    tags.map((shape) => svg("g", { class: "ql-overlay" }, drawShape(shape))),
  );
  return html("div", { class: "ql-graph", style }, div("ql-caption", caption), picture);
}

// Side by side, unless one above the other is clearly larger.
function arrange(graphs, room) {
  const [widths, heights] = [2, 3].map((i) => graphs.map(({ frame }) => frame[i]));
  const sum = (sizes) => sizes.reduce((a, b) => a + b);
  const caption = graphs[0].caption ? CAPTION : 0;
  const fit = (width, height, captions) =>
    Math.min(LARGEST, (room.width - 2) / width, (room.height - captions * caption) / height);
  const beside = fit(sum(widths), Math.max(...heights), 1);
  const above = fit(Math.max(...widths), sum(heights), graphs.length);
  return above > 1.15 * beside ? { stacked: true, scale: above } : { stacked: false, scale: beside };
}

// Enlarged, each model scrolls in a pane of its own.
function drawTable(view, room, enlarged) {
  const { stacked, scale } = arrange(view.graphs, room);
  const small = scale < LEGIBLE;
  const pane = `max-height: ${room.height / (stacked ? view.graphs.length : 1)}px`;
  const [size, style] = small && enlarged ? [1, `${pane}; overflow: auto`] : [scale, null];
  const zoom = html("button", { "data-action": "zoom", "aria-pressed": enlarged }, "Enlarge");
  const graphs = view.graphs.map((graph) => drawGraph(graph, size, style));
  return div(
    "ql-table",
    div(stacked ? "ql-graphs ql-stacked" : "ql-graphs", graphs),
    div("ql-help", view.help, small && zoom),
  );
}

// Scrolls each enlarged model to its first world of this kind.
function centerOn(board, selector) {
  const middle = (node) => {
    const { x, y, width, height } = node.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };
  for (const pane of board.querySelectorAll(".ql-graph")) {
    const world = pane.querySelector(selector);
    if (world) pane.scrollBy(...middle(world).map((at, i) => at - middle(pane)[i]));
  }
}
