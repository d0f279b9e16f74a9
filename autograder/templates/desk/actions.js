const EMPTY = { typed: "", ticked: [], comment: "" };
let shown = null; // what the form's mark is given for
let busy = false;
let moves = 0; // so that a slow look at the folder does not undo a later move
let drafting = Promise.resolve();
let draftTimer = null;
let draftsSent = 0;
let isTouched = false; // a draft that has only come back is not saved by leaving it
let isZeroed = false; // by its key, which a tick then takes back
let deafUntil = 0;

const sameForm = (a, b) => ["typed", "ticked", "comment"].every((key) => String(a[key]) === String(b[key]));
const isEdited = () => view && !sameForm(entered(), view.form ?? EMPTY);
const place = () => ({ queue: around.queue, alias: view?.alias ?? "", question: view?.question ?? "" });

// One action at a time: a second click or key while the first is under way does nothing.
async function act(action) {
  if (busy) return;
  busy = true;
  $("panel").inert = true;
  document.body.ariaBusy = "true";
  let next = $("main");
  try {
    await action();
  } catch (error) {
    say(error.message, true);
    // What is typed next must go into the box that is asked for, and not be taken for shortcuts.
    next = /reason|reply|comment/.test(error.message) ? $("comment") : /number|^Type/.test(error.message) ? $("typed") : next;
  }
  busy = $("panel").inert = false;
  document.body.ariaBusy = "false";
  if (!document.querySelector("dialog[open]") && document.activeElement !== $("queue")) next.focus();
}

function show(reply) {
  moves += 1;
  ({ view, ...around } = reply);
  drawView(reply.with_others);
  drawAround();
  $("items").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  if (!view) return;
  const { alias, question, result, twin, rubric, points, seen, draft, draft_name } = view;
  shown = { alias, question, result, twin, rubric, points, seen, draft_name };
  isTouched = isZeroed = false;
  fill(draft?.form ?? view.form ?? EMPTY);
  if (!draft) return;
  // A mark that someone gave since the draft was begun has not been weighed, so it must stand too.
  if (draft.twin === twin) shown.seen = draft.seen;
}

function edited() {
  isTouched = true;
  drawSum();
  draftTimer ??= setTimeout(keepDraft, 150);
}

function keepDraft() {
  if (draftTimer === null) return drafting;
  clearTimeout(draftTimer);
  draftTimer = null;
  const { twin, seen, rubric, draft_name: name } = shown;
  const draft = { form: isEdited() ? entered() : null, queue: around.queue, twin, seen, rubric, name };
  const given = { alias: shown.alias, question: shown.question, draft, number: ++draftsSent };
  // It waits for no earlier draft, since the tab may close first. Its number keeps them in order.
  const sent = call("draft", given).then(
    () => draft.form && !busy && say("Draft kept. Enter saves it as the mark."),
    (error) => say(error.message, true),
  );
  return (drafting = drafting.then(() => sent));
}

async function save(more = {}) {
  await keepDraft();
  const with_twins = Boolean(view.twins) && $("twins").checked;
  const saved = await call("save", { shown, form: { ...entered(), ...more }, with_twins });
  const twins = saved.twins ? `, and ${saved.twins} identical` : "";
  if (saved.state === "disputed") say(`Saved. Another marker gave ${saved.name} a different mark: see Disagreements.`, true);
  else if (saved.score !== null) say(`Saved ${rounded(saved.score)} for ${saved.name}${twins}.`);
  else if (saved.has_changed) say(`Saved for the text that you saw. ${saved.name} has changed since, and will come up again.`, true);
  else say(`Saved, but ${saved.name} has no score yet: open it again to see why.`, true);
}

// Leaving an answer saves it, if it has all that a mark needs. Otherwise it stays a draft.
async function leave() {
  await keepDraft();
  say("");
  if (!isEdited()) return;
  const { typed, ticked, comment } = entered();
  if (isTouched && (typed.trim() || ticked.length) && (view.is_written || comment.trim())) await save();
  else say(`${view.name} is still a draft.`);
}

const saveAndNext = () => act(async () => {
  if (view.requests.length && !isEdited()) throw new Error("Change the mark, or write a reply to the request");
  if (isEdited() || !["marked", "automatic", "blank"].includes(view.state)) await save();
  else say("");
  show(await call("next", place()));
});

const goTo = ({ alias, question }) => act(async () => {
  await leave();
  show(await call("open", { queue: around.queue, alias, question }));
});

function step(by) {
  const items = listed();
  const here = items.findIndex(isShown);
  if (items.length) goTo(items.at((here < 0 ? Math.min(by, 0) : here + by) % items.length));
}

const chooseQueue = (queue) => act(async () => {
  await leave();
  $("find").value = "";
  show(await call("next", { queue }));
});

const reopenWith = (changes) => act(async () => {
  await leave();
  remember(changes);
  show(await call(view ? "open" : "next", place()));
});

async function look() {
  if (busy || !around.queue) return;
  const before = moves;
  const reply = await call("look", place()).catch((error) => void say(error.message, true));
  if (!reply || busy || moves !== before) return;
  around = reply;
  drawAround();
}

function showValues() {
  const note = () => {
    const sum = [...$("value-rows").querySelectorAll("input")].reduce((total, box) => total + Number(box.value.replace(",", ".")), 0);
    $("value-note").className = "";
    $("value-note").textContent = Math.abs(sum - view.points) < 1e-9 || Number.isNaN(sum) ? ""
      : `The question will be worth ${rounded(sum)}, not ${rounded(view.points)}. Marks that were typed will come up again.`;
  };
  $("value-rows").replaceChildren(
    ...view.rubric.map(([line, points]) => tableRow("td", line, make("input", { value: points, ariaLabel: line, oninput: note }))),
  );
  note();
  $("values").showModal();
}

const revalue = () => act(async () => {
  const values = Object.fromEntries([...$("value-rows").querySelectorAll("input")].map((box) => [box.ariaLabel, box.value]));
  try {
    await keepDraft();
    await call("revalue", { question: view.question, values });
  } catch (error) {
    return Object.assign($("value-note"), { textContent: error.message, className: "bad" });
  }
  $("values").close();
  show(await call("open", place()));
  say("The values are changed for everyone.");
});

function set(changes) {
  fill({ ...entered(), ...changes });
  edited();
}

const ANYWHERE = {
  ArrowRight: () => step(1), ArrowLeft: () => step(-1), j: () => step(1), k: () => step(-1),
  q: () => $("queue").focus(), "/": () => $("find").focus(), n: () => $("hide").click(),
  p: () => $("markers").showModal(), "?": () => $("keys").showModal(),
};
const ON_AN_ANSWER = {
  Enter: saveAndNext, m: () => $("typed").select(), c: () => $("comment").focus(), r: () => $("reuse").focus(),
  0: () => (set({ typed: "0", ticked: [] }), (isZeroed = true)), v: () => view.is_written && showValues(),
  f: () => set({ typed: view.is_written ? "" : String(view.points), ticked: view.rubric.map(([line]) => line) }),
  u: () => $("offers").firstChild?.click(), t: () => $("twins").click(),
};

const AT_THE_END = { Enter: () => $("answer").querySelector("button")?.click() };

function addComment() {
  if ($("reuse").value) set({ comment: `${$("comment").value}\n${$("reuse").value}`.trim() });
  $("reuse").value = "";
  $("main").focus();
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (document.querySelector("dialog[open]") || event.isComposing) return;
  const isHeld = event.ctrlKey || event.metaKey;
  let action = null;
  if (key === "Escape") action = () => $("main").focus();
  else if (key === "Enter" && target === $("find")) action = () => listed()[0] && goTo(listed()[0]);
  else if (key === "Enter" && target === $("reuse")) action = addComment;
  else if (key === "Enter" && target === $("queue")) action = () => $("main").focus();
  else if (key === "Enter" && view && (isHeld || target === $("typed"))) action = saveAndNext;
  else if (isHeld || event.altKey || target.matches("textarea, select, input:not([type=checkbox])")) return;
  else if (key === "Enter" && target.matches("button, summary, a")) return;
  else if (/^[1-9]$/.test(key) && view) action = () => boxes()[key - 1]?.click();
  else action = ANYWHERE[key] ?? (view ? ON_AN_ANSWER : AT_THE_END)[key];
  if (!action) return;
  event.preventDefault();
  // Keys meant for an answer that is not on the screen yet are refused together: half would be a wrong mark.
  const isMove = key === "Enter" || key.startsWith("Arrow");
  if ((busy && !isMove) || event.timeStamp < deafUntil) {
    deafUntil = event.timeStamp + 500;
    $("early").hidden = false;
  } else if (!busy && !(event.repeat && !key.startsWith("Arrow"))) {
    $("early").hidden = true;
    action();
  }
});

// Not `onkeydown =` and its like, which cancel the event whenever the handler returns false.
const on = (id, type, handler) => $(id).addEventListener(type, handler);

// Arrow keys change a closed list at each press, so by keyboard a comment is added on Enter.
let byKeyboard = false;
on("reuse", "keydown", () => (byKeyboard = true));
on("reuse", "pointerdown", () => (byKeyboard = false));
on("reuse", "change", () => byKeyboard || addComment());
on("comment", "input", edited);
on("typed", "input", () => ((isZeroed = false), edited()));
on("rubric", "input", () => (isZeroed ? set({ typed: "" }) : edited()));
on("value-rows", "keydown", (event) => event.key === "Enter" && (event.preventDefault(), revalue()));
on("save", "click", (event) => event.detail < 2 && saveAndNext());
on("previous", "click", () => step(-1));
on("skip", "click", () => step(1));
$("withdraw").onclick = () => act(async () => {
  await save({ withdrawn: true });
  show(await call("open", place()));
});
on("queue", "pointerdown", () => (byKeyboard = false));
on("queue", "keydown", () => (byKeyboard = true));
on("queue", "change", async () => {
  if (!byKeyboard) $("main").focus();
  const wanted = $("queue").value;
  while (busy) await new Promise((resolve) => setTimeout(resolve, 20));
  chooseQueue(wanted);
});
on("find", "input", drawItems);
on("hide", "change", () => reopenWith({ hide_names: $("hide").checked }));
on("marker", "change", () => $("marker").value.trim() && reopenWith({ marker: $("marker").value.trim() }));
on("share", "change", () => (remember({ share: $("share").value.split(",").map(Number) }), chooseQueue(around.queue)));
on("show-markers", "click", () => $("markers").showModal());
on("show-keys", "click", () => $("keys").showModal());
on("show-values", "click", showValues);
on("revalue", "click", revalue);
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.querySelector(".close").onclick = () => dialog.close();
  dialog.onclose = () => $("main").focus();
}
document.addEventListener("visibilitychange", keepDraft);
addEventListener("pagehide", () => (keepDraft(), call("leave").catch(() => {})));
setInterval(look, 4000);

$("share").append(new Option("the whole class", "1,1"));
for (let parts = 2; parts <= 8; parts++)
  for (let part = 1; part <= parts; part++) $("share").append(new Option(`part ${part} of ${parts}`, `${part},${parts}`));
$("share").value = String(visitor.share ?? [1, 1]);
act(async () => {
  const reply = await call("start");
  remember({ marker: reply.marker, hide_names: reply.hide_names });
  $("marker").value = reply.marker;
  $("hide").checked = reply.hide_names;
  say(`Marking as ${reply.marker}. Press ? for the keys.`);
  show(reply);
});
