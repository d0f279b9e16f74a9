// One event is in flight at a time, and a newer move replaces a waiting one,
// so a slow frame never builds a queue behind the pointer.
const PATIENCE = 2500; // milliseconds without a reply, after which the explorer says so

function render({ model, el }) {
  const waiting = [];
  const listening = new AbortController();
  const explorer = () => el.closest(".coursekit-explorer");
  let inFlight = null;

  function flush() {
    if (inFlight || !waiting.length) return;
    inFlight = setTimeout(() => explorer()?.classList.add("coursekit-waiting"), PATIENCE);
    try {
      model.send(waiting.shift());
    } catch {
      explorer().classList.add("jupyter-widgets-disconnected");
    }
  }

  function send(event) {
    if (event.phase === "move" && waiting.at(-1)?.phase === "move") waiting.pop();
    waiting.push(event);
    flush();
  }

  function acknowledged() {
    clearTimeout(inFlight);
    inFlight = null;
    explorer()?.classList.remove("coursekit-waiting");
    flush();
  }

  // The picture is replaced on every frame, so the window listens in its place.
  function on(name, handler, anywhere = false) {
    const listener = (event) => (anywhere || explorer()?.contains(event.target)) && handler(event);
    addEventListener(name, listener, { capture: true, signal: listening.signal });
  }

  const stage = () => el.closest(".coursekit-stage");
  if (model.get("panels").length) followPointer({ el, stage, on, send, panels: () => model.get("panels") });
  followTyping({ on, send });
  for (const name of ["pointerdown", "keydown"]) on(name, () => inFlight || send({}));
  on("focusin", ({ target }) => {
    if (target.role === "slider") target.ariaLabel = target.closest(".widget-slider").querySelector("label").textContent;
  });
  // Notebook 7 would take a slider's arrow keys as its own shortcuts.
  on("keydown", ({ target, key }) => {
    if (target.role === "slider") target.toggleAttribute("data-lm-suppress-shortcuts", key in ARROWS);
  });
  // Notebook 7 runs callbacks on another thread, where matplotlib is not safe, and has no setting for it.
  const kernel = model.widget_manager?.kernel;
  if (document.body.dataset.notebook && kernel?.commsOverSubshells === "perCommTarget") kernel.commsOverSubshells = "disabled";
  // The height of all but the picture only grows at one width, so that the picture does not shake.
  let [width, beside] = [0, 0];
  const sizes = new ResizeObserver(() => {
    if (!explorer()?.offsetHeight) return;
    sizes.observe(explorer());
    if (explorer().offsetWidth !== width) [width, beside] = [explorer().offsetWidth, 0];
    beside = Math.max(beside, explorer().offsetHeight - stage().offsetHeight);
    explorer().style.setProperty("--beside", `${beside}px`);
  });
  sizes.observe(el);
  model.on("msg:custom", acknowledged);
  el.dataset.pointer = "ready";
  return () => {
    listening.abort();
    sizes.disconnect();
    model.off("msg:custom", acknowledged);
  };
}

export default { render };
