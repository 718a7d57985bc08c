// Radix Primitives, which come with no style.

import * as Radix from "radix-ui";

import { FRUITS, at, check, click, key, option, set } from "./steps.js";
import { library } from "./probe.js";
import { component } from "./react.jsx";

library("radix");

const BOX = { display: "block", width: 24, height: 24 };
const POPUP = { background: "white", border: "1px solid" };

component("checkbox", false, (value, change) => <Radix.Checkbox.Root aria-label="Wrap" style={BOX} checked={value} onCheckedChange={change} />,
  check('checkbox "Wrap"', "button"));
component("switch", false, (value, change) => <Radix.Switch.Root aria-label="Wrap" style={BOX} checked={value} onCheckedChange={change} />,
  click('switch "Wrap"', "button"));
component("toggle", false, (value, change) => <Radix.Toggle.Root pressed={value} onPressedChange={change}>Bold</Radix.Toggle.Root>,
  check('button "Bold"', "button"));
component("radio", "Lemon", (value, change) => (
  <Radix.RadioGroup.Root aria-label="Fruit" value={value} onValueChange={change}>
    {FRUITS.map((name) => <Radix.RadioGroup.Item key={name} value={name} aria-label={name} style={BOX} />)}
  </Radix.RadioGroup.Root>
), set('radiogroup "Fruit"', "Mint", at("button[value=Mint]")));
component("select", "Lemon", (value, change) => (
  <Radix.Select.Root value={value} onValueChange={change}>
    <Radix.Select.Trigger aria-label="Fruit"><Radix.Select.Value /></Radix.Select.Trigger>
    <Radix.Select.Portal>
      <Radix.Select.Content position="popper" style={POPUP}>
        <Radix.Select.Viewport>
          {FRUITS.map((name) => (
            <Radix.Select.Item key={name} value={name}><Radix.Select.ItemText>{name}</Radix.Select.ItemText></Radix.Select.Item>
          ))}
        </Radix.Select.Viewport>
      </Radix.Select.Content>
    </Radix.Select.Portal>
  </Radix.Select.Root>
), set('combobox "Fruit"', "Mango", at("button"), option("Mango")),
click('combobox "Fruit"', "button"), click('option "Mint"', "[role=option]", "Mint"));
component("tabs", "Lemon", (value, change) => (
  <Radix.Tabs.Root value={value} onValueChange={change}>
    <Radix.Tabs.List aria-label="Fruit">
      {FRUITS.map((name) => <Radix.Tabs.Trigger key={name} value={name}>{name}</Radix.Tabs.Trigger>)}
    </Radix.Tabs.List>
  </Radix.Tabs.Root>
), click('tab "Mint"', "[role=tab]", "Mint"), set('tablist "Fruit"', "Mango", at("[role=tab]", "Mango")));
component("slider", [3], (value, change) => (
  <Radix.Slider.Root max={10} value={value} onValueChange={change} style={{ ...BOX, position: "relative", width: 300 }}>
    <Radix.Slider.Thumb aria-label="Level" style={{ ...BOX, ...POPUP }} />
  </Radix.Slider.Root>
), set('slider "Level"', "4", at("[role=slider]"), key("Right")));
component("menu", null, (_, change) => (
  <Radix.DropdownMenu.Root>
    <Radix.DropdownMenu.Trigger>Actions</Radix.DropdownMenu.Trigger>
    <Radix.DropdownMenu.Portal>
      <Radix.DropdownMenu.Content style={POPUP}>
        <Radix.DropdownMenu.Item onSelect={() => change("peeled")}>Peel</Radix.DropdownMenu.Item>
      </Radix.DropdownMenu.Content>
    </Radix.DropdownMenu.Portal>
  </Radix.DropdownMenu.Root>
), click('button "Actions"', "button"), click('menuitem "Peel"', "[role=menuitem]"));
component("dialog", false, (value, change) => (
  <Radix.Dialog.Root open={value} onOpenChange={change}>
    <Radix.Dialog.Trigger>Ask</Radix.Dialog.Trigger>
    <Radix.Dialog.Content style={POPUP} aria-describedby={undefined}>
      <Radix.Dialog.Title>Ripe?</Radix.Dialog.Title>
      <Radix.Dialog.Close>Later</Radix.Dialog.Close>
    </Radix.Dialog.Content>
  </Radix.Dialog.Root>
), click('button "Ask"', "button"), click('button "Later"', "button", "Later"));
component("popover", false, (value, change) => (
  <Radix.Popover.Root open={value} onOpenChange={change}>
    <Radix.Popover.Trigger>More</Radix.Popover.Trigger>
    <Radix.Popover.Content style={POPUP}>Ripe</Radix.Popover.Content>
  </Radix.Popover.Root>
), click('button "More"', "button"));
