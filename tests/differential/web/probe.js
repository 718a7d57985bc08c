// Shows one control at a time, and reports the page's own state to the test.

import { BACKGROUND } from "./steps.js";

const CONTROLS = "a, button, input, select, textarea, summary, label, [role], [contenteditable]";
const controls = new Map();
let current = {};
let shown = { told: {} };
let signals = [];
/** Where the page's corner is on the screen. */
let corner = null;

/** Starts a library, to which the following controls belong. */
export function library(name, css = "") {
  current = { name, css };
}

/** Adds a control. `mount` puts it into an element, and may return a function that takes it down. */
export function control(name, mount, ...steps) {
  controls.set(`${current.name} ${name}`, { css: current.css, mount, steps });
}

/** Adds a control that is only markup. */
export function markup(name, html, ...steps) {
  control(name, (stage) => void (stage.innerHTML = html), ...steps);
}

/** Notes that a library has called back with a value. */
export function tell(name, value) {
  shown.told[name] = value;
  signals.push(name);
}

function* elements(root = document) {
  for (const element of root.querySelectorAll("*")) {
    yield element;
    if (element.shadowRoot) yield* elements(element.shadowRoot);
  }
}

const matching = (css) => [...elements()].filter((element) => element.matches(css));

function describe(element) {
  const text = element === document.body ? "" : element.ariaLabel || element.textContent;
  return `${element.role ?? element.localName} ${text.trim().slice(0, 30)}`;
}

for (const type of ["pointerdown", "mousedown", "click", "input", "change", "submit", "toggle"]) {
  const note = (event) => {
    const inner = event.composedPath().find((element) => element.matches?.(CONTROLS));
    // A click on a label is one on its control.
    const target = inner?.control ?? inner;
    // A value can be reached by different clicks and keys, so only its arrival counts.
    const counts = shown.operation === "click" || ["change", "submit"].includes(type);
    if (target && counts) signals.push(`${type} ${target.role ?? target.localName}`);
  };
  addEventListener(type, note, true);
}
addEventListener("submit", (event) => event.preventDefault());
addEventListener("mousemove", (event) => {
  corner = { x: event.screenX - event.clientX, y: event.screenY - event.clientY };
});

function show(index, id) {
  shown.unmount?.();
  const { css, mount, steps } = controls.get(id);
  document.body.innerHTML = `<style>${css}</style><p id=background>Trial ${index} of ${id}</p><div style="width: 400px; margin: 30px"></div>`;
  shown = { id, operation: steps[index].step[0], told: {} };
  shown.unmount = mount(document.body.lastChild);
}

/** Each step of a control starts where a person's moves for the earlier ones have left it. */
function trials() {
  return [...controls].flatMap(([id, { steps }]) =>
    steps.flatMap(({ step, moves }, index) => {
      if (!step) return [];
      const earlier = steps.slice(0, index).flatMap((it) => it.moves);
      const prepare = [{ ask: `show ${index} ${id}` }, BACKGROUND, ...earlier];
      const shows = [...(earlier.length ? [] : [`"Trial ${index} of ${id}"`]), step[1]];
      return { id, kind: id, label: step.slice(1).join(" "), step, moves, prepare, shows };
    }),
  );
}

function locate(spot) {
  if (!corner) return null;
  const { css, text } = JSON.parse(spot);
  const isIt = (element) => element.checkVisibility() && (!text || element.textContent.trim() === text);
  const element = matching(css).find(isIt);
  if (!element || document.getAnimations().some((it) => it.playState === "running" && it.effect.target.contains(element))) return null;
  element.scrollIntoView({ block: "nearest" });
  const { x, y, width, height } = element.getBoundingClientRect();
  // The backdrop of a closed list stays for a moment.
  const layer = (it) => it?.closest("body > *") ?? (it && layer(it.getRootNode().host));
  if (layer(document.elementFromPoint(x + width / 2, y + height / 2)) !== layer(element)) return null;
  const [left, top, wide, high] = [x + corner.x, y + corner.y, width, height].map(Math.round);
  return { x: left, y: top, width: wide, height: high };
}

function state() {
  let focus = document.activeElement;
  while (focus.shadowRoot?.activeElement) focus = focus.shadowRoot.activeElement;
  const value = (field) => {
    if (field.isContentEditable) return field.innerHTML;
    if (field.selectedOptions) return [...field.selectedOptions].map((it) => it.index);
    return ["checkbox", "radio"].includes(field.type) ? field.checked : field.value;
  };
  const fields = matching("input, select, textarea, [contenteditable]").map(value);
  const marked = ["checked", "selected", "pressed", "expanded"].map((it) => `[aria-${it}=true]:not([role=option])`);
  const hasText = focus.selectionStart != null && !focus.readOnly && focus.value !== "";
  return {
    values: { [shown.id]: { ...shown.told, fields, marked: matching(`${marked}, [open]`).map(describe), hash: location.hash } },
    focus: describe(focus),
    cursor: hasText ? [focus.selectionStart, focus.selectionEnd] : null,
    undo: hasText && focus.role !== "combobox" && document.queryCommandEnabled("undo"),
    open: matching("select:open, input:open, :modal, :popover-open").map(describe),
    signals: shown.operation === "click" ? signals.filter((it, index) => it !== signals[index - 1]) : [...new Set(signals)].sort(),
  };
}

/** Answers one of the test's requests. */
window.probe = (request) => {
  const [name, first, ...rest] = request.split(" ");
  const answers = {
    trials,
    state,
    corner: () => corner,
    clear: () => void (signals = []),
    show: () => show(first, rest.join(" ")),
    locate: () => locate([first, ...rest].join(" ")),
  };
  return answers[name]() ?? null;
};
