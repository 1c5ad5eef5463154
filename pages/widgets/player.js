// Runs through the slider's measured positions. Every frame is here already, so nothing waits for the server.
const PAUSE = 1500; // milliseconds on each position

export default function ({ data: { label, frames }, parentElement }) {
  const player = Object.assign(document.createElement("div"), { className: "ll-player" });
  player.innerHTML = `<div class="ll-transport"><button></button><input type="range" min="0" value="0"><b></b></div>
    <div class="ll-frames"></div>`;
  const [button, range, position] = player.firstChild.children, stack = player.lastChild;
  stack.innerHTML = frames.map(({ html }) => `<div>${html}</div>`).join(""); // ours, and escaped in Python
  Object.assign(range, { max: frames.length - 1, ariaLabel: label });
  let timer;

  function show(index) {
    range.value = index;
    position.textContent = range.ariaValueText = `${label}: ${frames[index].position}`;
    [...stack.children].forEach((frame, at) => (frame.style.visibility = at === index ? "visible" : "hidden"));
  }
  function pause() {
    timer = clearInterval(timer);
    button.textContent = "Play";
  }
  function play() {
    if (range.value === range.max) show(0);
    button.textContent = "Pause";
    timer = setInterval(() => {
      show(range.valueAsNumber + 1);
      if (range.value === range.max) pause();
    }, PAUSE);
  }

  button.onclick = () => (timer ? pause() : play());
  range.oninput = () => (pause(), show(range.valueAsNumber));
  parentElement.append(player);
  show(0);
  play();
  return () => (pause(), player.remove());
}
