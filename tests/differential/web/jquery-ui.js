// jQuery UI.

import $ from "jquery";

import "./jquery.js";
import "jquery-ui/dist/jquery-ui.js";
import css from "jquery-ui/dist/themes/base/jquery-ui.css";

import { FRUITS, at, check, click, fill, given, set, typing } from "./steps.js";
import { control, library, tell } from "./probe.js";

library("jquery-ui", css);

/** Adds a control that is the widget of this name, made of the element with the id `it`. */
function widget(name, html, options, ...steps) {
  const mount = (stage) => {
    stage.innerHTML = html;
    const made = $("#it")[name](options);
    return () => made[name]("destroy");
  };
  control(name, mount, ...steps);
}
const told = (name, read) => ({ [name]: (_, ui) => tell(name, read(ui)) });

widget("checkboxradio", "<label for=it>Wrap</label><input id=it type=checkbox>", {}, check('checkbox "Wrap"', "label"));
widget("selectmenu", `<label for=it>Fruit</label><select id=it><option>${FRUITS.join("<option>")}</select>`, told("change", (ui) => ui.item.value),
  set("document > combobox", "Mint", at("[role=combobox]"), at("[role=option]", "Mint")));
widget("autocomplete", "<label>Fruit <input id=it></label>", { source: FRUITS, ...told("select", (ui) => ui.item.value) },
  given(at("input"), typing("Min")), click('"Mint"', ".ui-menu-item", "Mint"));
widget("spinner", "<label>Count <input id=it value=1></label>", {}, fill('spinbutton ~"Count"', "7"));
widget("tabs", "<div id=it><ul><li><a href=#a>Lemon</a><li><a href=#b>Mint</a></ul><p id=a>Sour<p id=b>Fresh</div>",
  told("activate", (ui) => ui.newTab.text()), click('tab "Mint"', "[role=tab]", "Mint"));
widget("accordion", "<div id=it><h3>Lemon</h3><p>Sour</p><h3>Mint</h3><p>Fresh</p></div>", told("activate", (ui) => ui.newHeader.text()),
  click('tab "Mint"', "h3", "Mint"));
widget("menu", "<ul id=it><li><div>Peel</div><li><div>Slice</div></ul>", told("select", (ui) => ui.item.children().append(" now").text()),
  click('menuitem "Slice"', "[role=menuitem]", "Slice"));
