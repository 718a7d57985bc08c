// Draws the screen that `screen.rs` describes, and notes in `actions` each handler that runs.
/* global SCREEN */

const { records, step, rearranged } = SCREEN;
window.actions = [];
let selected = records.find((record) => record.id === SCREEN.selected);

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made[name] = value;
    else made.setAttribute(name, value);
  }
  made.append(...children.flat(Infinity));
  return made;
}

const plain = (tag, ...children) => element(tag, {}, children);
const arranged = (items) => (rearranged ? items.toReversed() : items);
const wrapped = (...children) => (rearranged ? element("div", { class: "wrapper" }, plain("div", children)) : children);
const fields = (record) => arranged(record.fields);
const allFields = (record) => [[SCREEN.name_label, record.name], ...fields(record)];
const values = (record, tag) => fields(record).map(([, value]) => [plain(tag, value), " "]);
const lines = (pairs) => pairs.map(([label, value]) => plain("p", `${label}: ${value}`));
const status = element("p", { role: "status" }, SCREEN.notice);
const drawn = new Map();

function note(record, ofStep, value = null) {
  window.actions.push({ record: record.id, name: record.name, of_step: ofStep, value, worked: SCREEN.works });
}

// A control without a record of its own acts on the selected one.
function presses(own, ofStep) {
  return (event) => {
    event.preventDefault();
    const record = own ?? selected;
    if (!record) return;
    note(record, ofStep);
    if (!ofStep) return;
    if (SCREEN.answer) status.textContent = SCREEN.answer.replace("{}", record.name);
    if (SCREEN.works && SCREEN.removes) drawn.get(record).forEach((part) => part.remove());
  };
}

function control(record) {
  const label = SCREEN.label || record.name;
  if (step.endsWith("Link")) return element("a", { href: "#open", onclick: presses(record, true) }, label);
  if (step.endsWith("Check")) {
    const onchange = ({ target }) => note(record, true, String(target.checked));
    return plain("label", element("input", { type: "checkbox", onchange }), label);
  }
  if (step === "Field") {
    const oninput = ({ target }) => note(record, true, target.value);
    return plain("label", `${label} `, element("input", { autocomplete: "off", size: 14, oninput }));
  }
  return element("button", { type: "button", onclick: presses(record, true) }, label);
}

function controls(record) {
  const all = SCREEN.label ? [control(record)] : [];
  if (SCREEN.neighbour) all.push(element("button", { type: "button", onclick: presses(record, false) }, SCREEN.neighbour));
  return wrapped(arranged(all).map((it) => [it, " "]));
}

const nameOf = (record) => (SCREEN.label ? record.name : control(record));

function each(draw) {
  return records.map((record, index) => {
    drawn.set(record, [draw(record, index)].flat(Infinity));
    return drawn.get(record);
  });
}

function table(attributes, lastColumn, drawRow) {
  const labels = [SCREEN.numbered ? "No." : [], allFields(records[0]).map(([label]) => label), lastColumn].flat();
  const head = plain("thead", plain("tr", labels.map((label) => plain("th", label))));
  const cells = (record, index) => [
    SCREEN.numbered ? plain("td", index + 1) : [],
    plain("td", nameOf(record)),
    fields(record).map(([, value]) => plain("td", value)),
  ];
  return element("table", attributes, head, plain("tbody", each((record, index) => drawRow(record, cells(record, index)))));
}

function cards(nameTag, valueTag) {
  const card = (record) =>
    element("div", { class: "card" }, wrapped(plain(nameTag, nameOf(record)), values(record, valueTag)), controls(record));
  return element("div", { class: "cards" }, each(card));
}

function detail(record, heading, ...content) {
  return [plain("h2", heading), wrapped(content), plain("div", controls(record))];
}

function selection() {
  const select = (record) => {
    selected = record;
    drawn.forEach(([row], it) => row.setAttribute("aria-selected", it === record));
  };
  const row = (record, cells) =>
    element("tr", { tabindex: -1, "aria-selected": record === selected, onclick: () => select(record) }, cells);
  return [element("div", { role: "toolbar" }, controls()), table({ role: "grid" }, [], row)];
}

function masterDetail() {
  const pane = plain("section");
  const open = (record) => pane.replaceChildren(plain("div", detail(record, record.name, lines(fields(record)))));
  const entry = (record) => {
    const onclick = (event) => {
      event.preventDefault();
      open(record);
    };
    return plain("li", element("a", { href: "#show", onclick }, record.name), " ", plain("small", record.fields[0][1]));
  };
  if (selected) open(selected);
  return element("div", { class: "columns" }, plain("ul", each(entry)), pane);
}

const [only] = records;
const LAYOUTS = {
  Table: () => table({}, "Actions", (record, cells) => plain("tr", cells, plain("td", controls(record)))),
  List: () => {
    const item = (record) =>
      element("div", { role: "listitem" }, plain("b", nameOf(record)), " ", values(record, "span"), controls(record));
    return element("div", { role: "list" }, each(item));
  },
  Cards: () => cards("h3", "p"),
  PlainCards: () => cards("div", "div"),
  Sections: () =>
    each((record) => [
      plain("h2", nameOf(record)),
      record.fields.length ? plain("p", values(record, "span")) : [],
      plain("p", controls(record)),
    ]),
  Checklist: () => [plain("p", "Share with"), each((record) => plain("div", wrapped(control(record), " ", values(record, "small"))))],
  Heading: () => detail(only, only.name, values(only, "p")),
  Lines: () => detail(only, SCREEN.noun, lines(allFields(only))),
  Definitions: () =>
    detail(only, SCREEN.noun, plain("dl", allFields(only).map(([label, value]) => [plain("dt", label), plain("dd", value)]))),
  Form: () => {
    const field = ([label, value]) => {
      const oninput = ({ target }) => note(only, false, target.value);
      return plain("p", plain("label", `${label} `, element("input", { value, size: 40, autocomplete: "off", oninput })));
    };
    return plain("form", detail(only, SCREEN.noun, allFields(only).map(field)));
  },
  MasterDetail: masterDetail,
  Selection: selection,
  Selected: selection,
};

const STYLE = `
  body { font: 14px sans-serif } h1, h2, h3, p { margin: 4px 0 } h2 { font-size: 16px } td, th { padding: 2px 8px }
  nav a { margin-right: 12px } aside { width: 130px } .wrapper { padding: 3px } .columns { display: flex; gap: 24px }
  .cards { display: grid; gap: 8px; grid-template-columns: repeat(${rearranged ? 4 : 3}, 230px) }
  .card { border: 1px solid; padding: 6px } [aria-selected=true] { background: lightblue }`;

const links = (...names) => names.map((name) => element("a", { href: "#elsewhere" }, name));
const main = plain("main", plain("h1", SCREEN.title), status, wrapped(LAYOUTS[SCREEN.layout]()));
const side = plain("aside", plain("h2", "Shortcuts"), links("Reports", "Calendar").map((link) => plain("p", link)));
document.title = `${SCREEN.title} - Office`;
document.head.append(plain("style", STYLE));
document
  .getElementById("root")
  .append(
    plain("nav", links("Dashboard", `Inbox (${SCREEN.unread})`, "Settings")),
    rearranged ? element("div", { class: "columns" }, side, main) : main,
  );
