// Material UI.

import * as Mui from "@mui/material";

import { BAYS, FRUITS, at, check, click, fill, key, option, set } from "./steps.js";
import { library } from "./probe.js";
import { component } from "./react.jsx";

library("mui");

const items = (names) => names.map((name) => <Mui.MenuItem key={name} value={name}>{name}</Mui.MenuItem>);
const select = (names, more) => (value, change) => (
  <Mui.TextField select fullWidth label="Fruit" value={value} onChange={(event) => change(event.target.value)} {...more}>
    {items(names)}
  </Mui.TextField>
);
const autocomplete = (more) => (value, change) => (
  <Mui.Autocomplete options={FRUITS} value={value} onChange={(_, next) => change(next)}
    renderInput={(input) => <Mui.TextField {...input} label="Fruit" />} {...more} />
);
const labelled = (Box) => (value, change) => (
  <Mui.FormControlLabel label="Wrap" control={<Box checked={value} onChange={(_, next) => change(next)} />} />
);
const FRUIT = 'combobox "Fruit"';

component("button", 0, (count, change) => <Mui.Button onClick={() => change(count + 1)}>Go {count}</Mui.Button>,
  click('button "Go 0"', "button"));
component("checkbox", false, labelled(Mui.Checkbox), check('checkbox "Wrap"', "input"), click('checkbox "Wrap"', "input"));
component("switch", false, labelled(Mui.Switch), check('switch "Wrap"', "label"));
component("radio", "Lemon", (value, change) => (
  <Mui.RadioGroup aria-label="Fruit" value={value} onChange={(_, next) => change(next)}>
    {FRUITS.map((name) => <Mui.FormControlLabel key={name} value={name} label={name} control={<Mui.Radio />} />)}
  </Mui.RadioGroup>
), click('radio "Mint"', "[value=Mint]"), set('radiogroup "Fruit"', "Mango", at("[value=Mango]")));
component("select", "Lemon", select(FRUITS), set('combobox ~"Fruit"', "Mango", at("[role=combobox]"), option("Mango")),
  click('combobox ~"Fruit"', "[role=combobox]"), click('option "Mint"', "[role=option]", "Mint"));
component("long select", "Bay 1", select(BAYS), set('combobox ~"Fruit"', "Bay 45", at("[role=combobox]"), option("Bay 45")));
component("autocomplete", null, autocomplete(), set(FRUIT, "Mango", at("input"), option("Mango")),
  set(FRUIT, "Mint", at("input"), option("Mint")));
component("tags", [], autocomplete({ multiple: true }), set(FRUIT, "Mint", at("input"), option("Mint")));
component("text field", "", (value, change) => (
  <Mui.TextField label="Note" value={value} onChange={(event) => change(event.target.value)} />
), fill('textbox "Note"', "ripe"));
component("slider", 3, (value, change) => (
  <Mui.Slider aria-label="Level" max={10} value={value} onChange={(_, next) => change(next)} />
), set('slider "Level"', "4", at(".MuiSlider-thumb"), key("Right")));
component("tabs", "Lemon", (value, change) => (
  <Mui.Tabs value={value} onChange={(_, next) => change(next)}>
    {["Lemon", "Mint"].map((name) => <Mui.Tab key={name} value={name} label={name} />)}
  </Mui.Tabs>
), click('tab "Mint"', "[role=tab]", "Mint"));
component("toggle button", null, (value, change) => (
  <Mui.ToggleButtonGroup exclusive value={value} onChange={(_, next) => change(next)}>
    <Mui.ToggleButton value="bold">Bold</Mui.ToggleButton>
  </Mui.ToggleButtonGroup>
), click('button "Bold"', "button"));
component("rating", 1, (value, change) => <Mui.Rating name="stars" value={value} onChange={(_, next) => change(next)} />,
  click('radio "4 Stars"', "label", "4 Stars"));
component("accordion", false, (value, change) => (
  <Mui.Accordion expanded={value} onChange={(_, next) => change(next)}>
    <Mui.AccordionSummary>More</Mui.AccordionSummary>
    <Mui.AccordionDetails>Ripe</Mui.AccordionDetails>
  </Mui.Accordion>
), click('button "More"', "button"));
component("pagination", 1, (value, change) => <Mui.Pagination count={4} page={value} onChange={(_, next) => change(next)} />,
  click('button "Go to page 3"', "button", "3"));
component("menu", "closed", (value, change) => (
  <>
    <Mui.Button id="opener" aria-haspopup onClick={() => change("open")}>Actions</Mui.Button>
    <Mui.Menu open={value === "open"} anchorEl={() => document.getElementById("opener")} onClose={() => change("closed")}>
      <Mui.MenuItem onClick={() => change("peeled")}>Peel</Mui.MenuItem>
    </Mui.Menu>
  </>
), click('button "Actions"', "#opener"), click('menuitem "Peel"', "[role=menuitem]"));
