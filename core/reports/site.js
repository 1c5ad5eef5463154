// Starts the explorer of a static page, and keeps its controls in the page's address.

function start(data) {
  const view = explorer(document.querySelector(".ll-explorer"), {
    plotly: data.plotly,
    chosen(at) {
      const moved = data.live.filter((key) => at[key] !== data.start[key]);
      history.replaceState(null, "", `?${new URLSearchParams(moved.map((key) => [key, data.options[key][at[key]]]))}`);
    },
  });
  const address = new URLSearchParams(location.search);
  const asked = data.live.map((key) => [key, data.options[key].indexOf(address.get(key))]).filter(([, at]) => at >= 0);
  view.load(data, { ...data.start, ...Object.fromEntries(asked) });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", view.restyle);
}

const stored = document.getElementById("frames");
if (stored) start(JSON.parse(stored.textContent));
if (document.body.matches(".tour")) clicker((name) => document.querySelector(`nav .${name}`));
