// Bootstrap.

import "bootstrap";
import css from "bootstrap/dist/css/bootstrap.css";

import { check, click } from "./steps.js";
import { library, markup, tell } from "./probe.js";

library("bootstrap", css);

for (const type of ["show.bs.dropdown", "hide.bs.dropdown", "show.bs.tab", "show.bs.collapse", "close.bs.alert"]) {
  addEventListener(type, () => tell(type, null));
}

markup("toggle button", "<button class='btn btn-primary' data-bs-toggle=button aria-pressed=false>Bold</button>",
  check('button "Bold"', "button"));
markup("check button", "<input type=checkbox class=btn-check id=wrap><label class='btn btn-primary' for=wrap>Wrap</label>",
  check('checkbox "Wrap"', "label"), click('checkbox "Wrap"', "label"));
markup("radio buttons", ["Lemon", "Mint"].map((name) =>
  `<input type=radio class=btn-check name=fruit id=${name}><label class='btn btn-primary' for=${name}>${name}</label>`).join(""),
click('radio "Mint"', "label", "Mint"));
markup("switch", "<label class='form-check form-switch'><input class=form-check-input type=checkbox role=switch>Wrap</label>",
  check('switch "Wrap"', "input"));
markup("dropdown", `<div class=dropdown><button class=btn data-bs-toggle=dropdown aria-expanded=false>Actions</button>
  <div class=dropdown-menu><button class=dropdown-item>Peel</button></div></div>`,
click('button "Actions"', "button"), click('button "Peel"', ".dropdown-item"));
markup("tabs", `<div class='nav nav-tabs' role=tablist><button class='nav-link active' data-bs-toggle=tab>Lemon</button>
  <button class=nav-link data-bs-toggle=tab role=tab>Mint</button></div>`, click('tab "Mint"', "button", "Mint"));
markup("collapse", "<a class=btn data-bs-toggle=collapse href=#more>More</a><div class=collapse id=more>Ripe</div>", click('link "More"', "a"));
markup("alert", "<div class='alert alert-dismissible'>Ripe<button class=btn-close data-bs-dismiss=alert aria-label=Dismiss></button></div>",
  click('button "Dismiss"', "button"));
