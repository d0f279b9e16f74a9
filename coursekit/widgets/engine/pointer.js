// One event is in flight at a time, and a newer move replaces a waiting one,
// so a slow frame never builds a queue behind the pointer.
function render({ model, el }) {
  const waiting = [];
  const listening = new AbortController();
  let inFlight = false;
  let dragging = null;

  function flush() {
    if (inFlight || !waiting.length) return;
    inFlight = true;
    model.send(waiting.shift());
  }

  function acknowledged() {
    inFlight = false;
    flush();
  }

  function place(event, stage) {
    const box = stage.querySelector("img").getBoundingClientRect();
    return { x: (event.clientX - box.left) / box.width, y: (box.bottom - event.clientY) / box.height };
  }

  function report(phase, event, stage) {
    if (phase === "move" && waiting.at(-1)?.phase === "move") waiting.pop();
    waiting.push({ phase, shift: event.shiftKey, ...place(event, stage) });
    flush();
  }

  // The picture is replaced on every frame, so the document listens in its place.
  function stageUnder(event) {
    const stage = el.closest(".coursekit-stage");
    if (!stage?.contains(event.target)) return null;
    const { x, y } = place(event, stage);
    const live = model.get("panels").some(([l, b, r, t]) => l <= x && x <= r && b <= y && y <= t);
    stage.style.cursor = live ? "crosshair" : "";
    return live ? stage : null;
  }

  function on(name, handler) {
    document.addEventListener(name, handler, { capture: true, signal: listening.signal });
  }

  on("pointerdown", (event) => {
    dragging = event.button === 0 ? stageUnder(event) : null;
    if (!dragging) return;
    event.preventDefault();
    report("down", event, dragging);
  });
  on("pointermove", (event) => (dragging ? report("move", event, dragging) : stageUnder(event)));
  for (const name of ["pointerup", "pointercancel"]) {
    on(name, (event) => {
      if (dragging) report("up", event, dragging);
      dragging = null;
    });
  }
  model.on("msg:custom", acknowledged);
  el.dataset.pointer = "ready";
  return () => {
    listening.abort();
    model.off("msg:custom", acknowledged);
  };
}

export default { render };
