// The browser's own controls, and the usual ways in which pages script and style them.

import { control, library, markup, tell } from "./probe.js";
import { FRUITS, at, check, click, fill, given, key, option, set, typing } from "./steps.js";

library("html", "label { display: inline-block; padding: 4px } [role=option] { padding: 4px }");

const CHOICES = `<option>${FRUITS.join("<option>")}`;
const hidden = (type, style) => `<input id=it type=${type} style="${style}"><label for=it>Wrap</label>`;
const date = (name, attributes, value, keys) =>
  markup(name, `<label><span>Due</span> <input ${attributes}></label>`, set('"Due"', value, at("span"), typing(keys)));

markup("button", "<button>Go</button>", click('button "Go"', "button"), click('button "Go"', "button"));
markup("submit button", "<form><input type=submit value=Go></form>", click('button "Go"', "input"));
markup("reset button", "<form><input value=old><input type=reset value=Undo></form>",
  given(at("input"), typing("er")), click('button "Undo"', "[type=reset]"));
markup("link", "<a href=#more onclick='return false'>More</a>", click('link "More"', "a"));
markup("details", "<details><summary>More</summary>Ripe</details>", click('"More"', "summary"));
markup("dialog", "<button onclick=nextSibling.showModal()>Ask</button><dialog><button onclick=parentNode.close()>Later</button></dialog>",
  click('button "Ask"', "button"), click('button "Later"', "dialog button"));
markup("popover", "<button popovertarget=it>More</button><p id=it popover>Ripe", click('button "More"', "button"));
markup("checkbox", "<label><input type=checkbox>Wrap</label>", check('checkbox "Wrap"', "input"), click('checkbox "Wrap"', "input"));
control("mixed checkbox", (stage) => {
  stage.innerHTML = "<label><input type=checkbox>All</label>";
  stage.querySelector("input").indeterminate = true;
}, set('checkbox "All"', "false", at("input"), at("input")),
);
markup("checked option", `<div role=listbox><div role=option aria-checked=true tabindex=0 onclick="this.ariaChecked = false;
  this.append(' off')">Mint</div></div>`, set('option ~"Mint"', "false", at("[role=option]")));
markup("radio", "<label><input type=radio>Mint</label>", click('radio "Mint"', "input"));
markup("sizeless checkbox", hidden("checkbox", "width: 0; height: 0; margin: 0; opacity: 0"), check('checkbox "Wrap"', "label"));
markup("clipped checkbox", hidden("checkbox", "position: absolute; clip: rect(0, 0, 0, 0); width: 1px; height: 1px"),
  check('checkbox "Wrap"', "label"));
markup("off-screen radio", hidden("radio", "position: absolute; left: -9999px"), click('radio "Wrap"', "label"));
markup("text field", "<input aria-label=Note value=old>", fill('textbox "Note"', "ripe"));
markup("field with a datalist", "<input aria-label=Fruit list=it><datalist id=it><option>Mint</datalist>",
  set('"Fruit"', "Mint", at("input"), typing("Mint"), key("Tab"), at("#background"), at("input"), key("End")));
markup("text area", "<textarea aria-label=Note></textarea>", fill('textbox "Note"', "ripe", "textarea"));
markup("number field", "<input type=number aria-label=Count value=1>", fill('spinbutton "Count"', "27"));
markup("range", "<input type=range aria-label=Level max=10 value=5>", set('slider "Level"', "6", at("input"), key("Right")));
markup("select", `<select aria-label=Fruit>${CHOICES}</select>`, set('combobox "Fruit"', "Mango", at("select"), key("Down"), key("Return")));
markup("list box", `<select aria-label=Fruit size=4>${CHOICES}</select>`,
  set('listbox "Fruit"', "Mango", at("option", "Mango")), click('option "Mint"', "option", "Mint"));
date("date", "type=date", "2031-08-09", "08092031");
date("time", "type=time", "17:00", "0500p");
date("time with seconds", "type=time step=1 value=10:20:30", "00:05:09", "120509a");
date("date and time", "type=datetime-local max=9999-01-01T00:00", "2031-08-09T17:05", "080920310505p");

markup("button that leaves the focus", "<div contenteditable>Ripe</div><button onmousedown='return false'>Bold</button>",
  given(at("[contenteditable]")), click('button "Bold"', "button"));

control("late suggestions", (stage) => {
  stage.innerHTML = "<input aria-label=Fruit aria-autocomplete=list><div role=listbox></div>";
  const [field, list] = stage.children;
  let timer;
  const offer = (names) => (list.innerHTML = names.map((name) => `<div role=option>${name}</div>`).join(""));
  field.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => offer(FRUITS.filter((name) => name.startsWith(field.value))), 700);
  };
  field.onblur = () => offer([]);
  list.onmousedown = (event) => {
    event.preventDefault();
    tell("chosen", (field.value = event.target.textContent));
    offer([]);
  };
}, set('"Fruit"', "Mango", at("input"), typing("Mango"), option("Mango")),
);
