// Two buttons that save a chart as a picture, with its title and provenance. Plotly draws it, in the browser.
const WIDTH = 1100, TOP = 60, LINE = 17, LETTERS = 160, INK = "#1D212B", RULE = "#E3E3DE";

const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const wrapped = (text) => text.match(new RegExp(`\\S.{0,${LETTERS}}(?=\\s|$)`, "g"));

// On white whatever the page's theme, since it will go on a slide or on paper.
function onPaper(plot, { title, provenance, shapes }) {
  const lines = provenance.flatMap(wrapped).map(escaped), layout = structuredClone(plot.layout);
  const font = { color: INK, size: 14, family: "Helvetica, Arial, sans-serif" };
  const note = { xref: "paper", yref: "paper", x: 0, y: 0, xanchor: "left", yanchor: "top", yshift: -62, align: "left" };
  return {
    data: structuredClone(plot.data),
    layout: {
      ...layout,
      template: { layout: { xaxis: { gridcolor: RULE, automargin: true }, yaxis: { gridcolor: RULE, automargin: true } } },
      font,
      paper_bgcolor: "white",
      plot_bgcolor: "white",
      title: { text: escaped(title), x: 0.02, y: 1, yanchor: "top", pad: { t: 16 }, font: { ...font, size: 20 } },
      shapes, // with the slider's own mark, and not the hidden ones
      updatemenus: [],
      width: WIDTH,
      height: 560 + LINE * lines.length,
      margin: { l: 90, r: 70, t: TOP + 40, b: 80 + LINE * lines.length },
      annotations: [...(layout.annotations ?? []), { ...note, text: lines.join("<br>"), showarrow: false, font: { size: 11 } }],
    },
  };
}

export default function ({ data, parentElement }) {
  const row = Object.assign(document.createElement("div"), { className: "ll-save" });
  // Plotly's own download clicks a link outside the menu, which would close it.
  const link = row.appendChild(Object.assign(document.createElement("a"), { hidden: true }));
  for (const format of ["png", "svg"]) {
    const button = Object.assign(document.createElement("button"), { textContent: `Picture (${format.toUpperCase()})` });
    button.onclick = async () => {
      const figure = onPaper(document.querySelector(`.st-key-chart-${data.chart} .js-plotly-plot`), data);
      const { width, height } = figure.layout;
      link.href = await window.Plotly.toImage(figure, { format, width, height, scale: format === "png" ? 2 : 1 });
      link.download = `${data.name}.${format}`;
      link.click();
    };
    row.append(button);
  }
  parentElement.append(row);
  return () => row.remove();
}
