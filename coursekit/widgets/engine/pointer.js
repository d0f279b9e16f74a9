// The pointer over the picture, and a cross that the keyboard moves in its place.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const KEYBOARD_HINT = "Arrow keys move the cross. Enter clicks. Space picks up and puts down.";
const STRIDE = 8 / 864; // of the picture's width: finer than the distance at which a point is hit

function followPointer({ el, stage, on, send, panels }) {
  const picture = () => stage().querySelector("img").getBoundingClientRect();
  const isLive = ({ x, y }) => panels().some(([l, b, r, t]) => l <= x && x <= r && b <= y && y <= t);
  const report = (phase, place, event) => send({ phase, shift: event.shiftKey, ...place });
  let dragging = false;
  let carrying = false;
  let cross = null;

  function place(event) {
    const box = picture();
    return { x: (event.clientX - box.left) / box.width, y: (box.bottom - event.clientY) / box.height };
  }

  const isOver = (event) => Boolean(stage()?.contains(event.target)) && isLive(place(event));

  on("pointerdown", (event) => {
    dragging = event.button === 0 && isOver(event);
    if (!dragging) return;
    event.preventDefault();
    report("down", place(event), event);
  });
  on("pointermove", (event) => {
    if (dragging) report("move", place(event), event);
    else if (stage()?.contains(event.target)) stage().style.cursor = isOver(event) ? "crosshair" : "";
  }, true);
  for (const name of ["pointerup", "pointercancel"]) {
    on(name, (event) => {
      if (dragging) report("up", place(event), event);
      dragging = false;
    }, true);
  }

  const keys = Object.assign(document.createElement("div"), {
    className: "coursekit-keys", tabIndex: 0, role: "application", ariaLabel: KEYBOARD_HINT,
  });
  keys.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the arrows and Enter
  el.append(keys);

  function moveCross(dx, dy) {
    const [l, b, r, t] = panels()[0];
    const { width, height } = picture();
    const within = (value, low, high) => {
      const all = panels().flatMap((panel) => [panel[low], panel[high]]);
      return Math.min(Math.max(value, Math.min(...all) + 1e-6), Math.max(...all) - 1e-6);
    };
    cross ??= { x: (l + r) / 2, y: (b + t) / 2 };
    cross = { x: within(cross.x + dx, 0, 2), y: within(cross.y + (dy * width) / height, 1, 3) };
    const { offsetWidth, offsetHeight } = stage().querySelector("img");
    keys.style = `--x: ${cross.x * offsetWidth}px; --y: ${(1 - cross.y) * offsetHeight}px`;
  }

  function carry(wanted, event) {
    if (wanted !== carrying) report(wanted ? "down" : "up", cross, event);
    keys.classList.toggle("carrying", (carrying = wanted));
  }

  keys.onfocus = () => moveCross(0, 0);
  keys.onblur = (event) => carry(false, event);
  keys.onkeydown = (event) => {
    if (event.key in ARROWS) {
      moveCross(...ARROWS[event.key].map((sign) => sign * STRIDE * (event.repeat ? 2 : 1)));
      if (carrying) report("move", cross, event);
    } else if (event.key === " ") {
      carry(!carrying && isLive(cross), event);
    } else if (event.key === "Enter") {
      carry(carrying || isLive(cross), event);
      carry(false, event);
    } else return;
    event.preventDefault();
    event.stopPropagation();
  };
}
