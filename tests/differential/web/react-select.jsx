// react-select.

import Select from "react-select";
import AsyncSelect from "react-select/async";

import { BAYS, OPTIONS, at, click, option, set, typing } from "./steps.js";
import { library } from "./probe.js";
import { component } from "./react.jsx";

library("react-select");

const select = (Kind, more) => (value, change) => (
  <Kind aria-label="Fruit" classNamePrefix="select" options={OPTIONS} value={value} onChange={(next) => change(next)} {...more} />
);
const search = (text) => new Promise((resolve) => setTimeout(resolve, 600, OPTIONS.filter((it) => it.label.startsWith(text))));
const FRUIT = 'combobox "Fruit"';
const OPEN = at(".select__control");

component("select", null, select(Select), set(FRUIT, "Mango", OPEN, option("Mango")), set(FRUIT, "Mint", OPEN, option("Mint")),
  click(FRUIT, "input"), click('option "Lemon"', "[role=option]", "Lemon"));
component("plain select", null, select(Select, { isSearchable: false }), set(FRUIT, "Mint", OPEN, option("Mint")));
component("multiple select", [], select(Select, { isMulti: true }), set(FRUIT, "Mint", OPEN, option("Mint")));
component("long select", null, select(Select, { options: BAYS.map((label) => ({ label, value: label })) }),
  set(FRUIT, "Bay 45", OPEN, option("Bay 45")));
component("late select", null, select(AsyncSelect, { loadOptions: search }), set(FRUIT, "Mango", OPEN, typing("Mango"), option("Mango")));
