// Shoelace, whose controls are custom elements with shadow trees.

import "@shoelace-style/shoelace/dist/shoelace.js";
import css from "@shoelace-style/shoelace/dist/themes/light.css";

import { FRUITS, at, check, click, fill, key, set } from "./steps.js";
import { library, markup, tell } from "./probe.js";

library("shoelace", css);

for (const type of ["sl-change", "sl-select", "sl-show", "sl-hide", "sl-tab-show", "sl-selection-change"]) {
  addEventListener(type, ({ target, detail }) => tell(type, target.checked ?? target.value ?? detail?.name ?? detail?.item?.value ?? null));
}
const each = (tag) => FRUITS.map((name, index) => `<${tag} value=${index}>${name}</${tag}>`).join("");

markup("button", "<sl-button>Go</sl-button>", click('button "Go"', "sl-button"));
markup("checkbox", "<sl-checkbox>Wrap</sl-checkbox>", check('checkbox "Wrap"', "sl-checkbox"));
markup("switch", "<sl-switch>Wrap</sl-switch>", check('switch "Wrap"', "sl-switch"));
markup("radio", `<sl-radio-group label=Fruit value=0>${each("sl-radio")}</sl-radio-group>`, click('radio "Mint"', "sl-radio", "Mint"));
markup("select", `<sl-select label=Fruit value=0>${each("sl-option")}</sl-select>`,
  set('combobox "Fruit"', "Mint", at("[part=combobox]"), at("sl-option", "Mint")));
markup("input", "<sl-input label=Note></sl-input>", fill('textbox "Note"', "ripe"));
markup("range", "<sl-range label=Level max=10 value=5 tooltip=none></sl-range>", set('slider "Level"', "6", at("input"), key("Right")));
markup("details", "<sl-details summary=More>Ripe</sl-details>", click('button "More"', "summary"));
markup("tabs", "<sl-tab-group><sl-tab slot=nav panel=a>Lemon</sl-tab><sl-tab slot=nav panel=b>Mint</sl-tab></sl-tab-group>",
  click('tab "Mint"', "sl-tab", "Mint"));
markup("dropdown", `<sl-dropdown><sl-button slot=trigger>Actions</sl-button><sl-menu>${each("sl-menu-item")}</sl-menu></sl-dropdown>`,
  click('button "Actions"', "sl-button"), click('menuitem "Mint"', "sl-menu-item", "Mint"));
markup("tree", `<sl-tree>${each("sl-tree-item")}</sl-tree>`, click('treeitem "Mint"', "sl-tree-item", "Mint"));
