// Lets a presenter's clicker press the tour's Back and Next. It sends Page Up and Page Down, or the arrow keys.
// biome-ignore-all lint/correctness/noUnusedVariables: the host's script follows this one, and calls it.

const CLICKER_KEYS = {
  PageDown: "next",
  ArrowRight: "next",
  ArrowDown: "next",
  PageUp: "back",
  ArrowLeft: "back",
  ArrowUp: "back",
};

// `find` returns the element for "back" or for "next".
function clicker(find) {
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  function press(event) {
    const direction = CLICKER_KEYS[event.key];
    const onControl = event.key.startsWith("Arrow") && event.target.matches("input, select");
    if (!direction || onControl || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    find(direction)?.click();
  }
  document.addEventListener("keydown", press, options);
  // A slider that was dragged gives the arrow keys back. One that was reached with Tab keeps them.
  const release = ({ target }) => target.matches(".ll-range") && setTimeout(() => target.blur());
  document.addEventListener("pointerup", release, options);
  return { close: () => listening.abort() };
}
