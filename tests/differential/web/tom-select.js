// Tom Select, which keeps each native list in the page for screen readers.

import TomSelect from "tom-select";
import css from "tom-select/dist/css/tom-select.css";

import { FRUITS, at, option, set } from "./steps.js";
import { control, library } from "./probe.js";

library("tom-select", css);

const CHOICES = `<option value="">Any<option>${FRUITS.join("<option>")}`;

function mount(stage) {
  stage.innerHTML = `<label for=one>Fruit</label><select id=one>${CHOICES}</select>
    <label for=more>Extras</label><select id=more multiple>${CHOICES}</select>`;
  const made = ["#one", "#more"].map((id) => new TomSelect(id));
  return () => made.forEach((it) => it.destroy());
}

control("select above another", mount, set('combobox "Fruit"', "Mint", at("#one-ts-control"), option("Mint")));
