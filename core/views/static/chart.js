// Draws a chart that Python has described, and saves it as a picture or as numbers.
// biome-ignore-all lint/correctness/noUnusedVariables: the other scripts follow this one, and call it.

const GRID = "rgba(135,141,153,0.25)";
const PAPER = { width: 1100, height: 560, line: 17, letters: 160, ink: "#1D212B" };

// Plotly is loaded once, from the address that the host gives, however many charts ask for it.
function loadPlotly(address) {
  globalThis.leaklabPlotly ??= new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src: address, onload, onerror }));
  }).then(() => globalThis.Plotly);
  return globalThis.leaklabPlotly;
}

function styled(figure, font, background) {
  const axis = { gridcolor: GRID, automargin: true };
  const template = { layout: { xaxis: { ...axis, showgrid: false }, yaxis: axis, hoverlabel: { font: { size: 13 } } } };
  const copy = structuredClone(figure);
  Object.assign(copy.layout, { template, font, paper_bgcolor: background, plot_bgcolor: background });
  return { ...copy, config: { displayModeBar: false } };
}

// A chart takes its size, its type and its ink from the element that it stands in.
function lookOf(place) {
  const { color, fontFamily, fontSize } = getComputedStyle(place);
  const font = { color, family: fontFamily, size: Number.parseFloat(fontSize) };
  return { font, width: place.clientWidth, height: place.clientHeight };
}

// Keeps one drawing of each chart, so that showing it again costs nothing. Only the one on show is in the page.
function plotter(place, address) {
  let drawings = new Map();
  let look;
  let shown;

  async function draw(chart) {
    const Plotly = await loadPlotly(address);
    if (!drawings.has(chart) && place.clientWidth) {
      const drawing = place.appendChild(document.createElement("div"));
      const { font, width, height } = lookOf(place);
      const figure = styled(chart.figure, font, "rgba(0,0,0,0)");
      drawings.set(chart, drawing);
      Plotly.newPlot(drawing, { ...figure, layout: { ...figure.layout, width, height } });
      if (chart !== shown) drawing.remove();
    }
  }
  async function show(chart) {
    shown = chart;
    if (!drawings.has(chart)) await draw(chart);
    if (chart === shown && drawings.has(chart)) place.replaceChildren(drawings.get(chart));
    place.ariaLabel = shown.title;
  }
  function forget() {
    for (const drawing of drawings.values()) globalThis.Plotly.purge(drawing);
    drawings = new Map();
  }
  function restyle() {
    const now = JSON.stringify(lookOf(place));
    if (look && now !== look && shown) {
      forget();
      show(shown);
    }
    look = now;
  }

  const observer = new ResizeObserver(restyle);
  observer.observe(place);
  return {
    show,
    draw,
    forget,
    restyle,
    save: (format) => saveChart(shown, format, address),
    close() {
      observer.disconnect();
      forget();
    },
  };
}

// A saved picture is on white whatever the page's theme, since it will go on a slide or on paper.
function onPaper({ figure, title, about }) {
  const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const lines = about.flatMap((text) => text.match(new RegExp(`\\S.{0,${PAPER.letters}}(?=\\s|$)`, "g"))).map(escaped);
  const font = { color: PAPER.ink, size: 14, family: "Helvetica, Arial, sans-serif" };
  const { data, layout } = styled(figure, font, "white");
  const corner = { xref: "paper", yref: "paper", x: 0, y: 0, xanchor: "left", yanchor: "top", yshift: -62 };
  layout.annotations.push({ ...corner, text: lines.join("<br>"), align: "left", showarrow: false, font: { size: 11 } });
  Object.assign(layout, {
    title: { text: escaped(title), x: 0.02, y: 1, yanchor: "top", pad: { t: 16 }, font: { ...font, size: 20 } },
    updatemenus: [],
    width: PAPER.width,
    height: PAPER.height + PAPER.line * lines.length,
    margin: { l: 90, r: 70, t: 100, b: 80 + PAPER.line * lines.length },
  });
  return { data, layout };
}

async function saveChart(chart, format, address) {
  let href = `data:text/csv;charset=utf-8,${encodeURIComponent(chart.csv)}`;
  if (format !== "csv") {
    const figure = onPaper(chart);
    const { width, height } = figure.layout;
    href = await (await loadPlotly(address)).toImage(figure, {
      format,
      width,
      height,
      scale: format === "png" ? 2 : 1,
    });
  }
  Object.assign(document.createElement("a"), { href, download: `${chart.name}.${format}` }).click();
}

// Opens a menu or a definition beside the button that asked for it, and within the window.
function openBeside(popover, button) {
  popover.showPopover();
  const [at, box] = [button.getBoundingClientRect(), popover.getBoundingClientRect()];
  const below = at.bottom + box.height + 12 < innerHeight;
  popover.style.left = `${Math.max(8, Math.min(at.left, innerWidth - box.width - 16))}px`;
  popover.style.top = `${below ? at.bottom + 4 : Math.max(8, at.top - box.height - 4)}px`;
}

function handleMenus(root, plot) {
  root.addEventListener("click", ({ target }) => {
    const { menu, save } = target.closest("button")?.dataset ?? {};
    if (menu) openBeside(root.querySelector(`.${menu}`), target.closest("button"));
    if (save) plot.save(save);
  });
}
