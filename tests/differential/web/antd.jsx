// Ant Design.

import * as Ant from "antd";

import { BAYS, FRUITS, OPTIONS, at, check, click, fill, key, set, typing } from "./steps.js";
import { library } from "./probe.js";
import { component } from "./react.jsx";

library("antd");

const select = (more) => (value, change) => (
  <Ant.Select aria-label="Fruit" style={{ width: 300 }} options={OPTIONS} value={value} onChange={(next) => change(next)} {...more} />
);
const item = (text) => at(".ant-select-item-option", text);
const FRUIT = 'combobox "Fruit"';

component("button", 0, (count, change) => <Ant.Button onClick={() => change(count + 1)}>Go {count}</Ant.Button>,
  click('button ~"Go"', "button"));
component("checkbox", false, (value, change) => (
  <Ant.Checkbox checked={value} onChange={(event) => change(event.target.checked)}>Wrap</Ant.Checkbox>
), check('checkbox "Wrap"', "input"));
component("switch", false, (value, change) => <Ant.Switch aria-label="Wrap" checked={value} onChange={(next) => change(next)} />,
  check('switch "Wrap"', "button"));
component("radio buttons", "Lemon", (value, change) => (
  <Ant.Radio.Group optionType="button" options={FRUITS} value={value} onChange={(event) => change(event.target.value)} />
), click('radio "Mint"', "label", "Mint"), check('radio "Mango"', "label", "Mango"));
component("segmented", "Lemon", (value, change) => <Ant.Segmented options={FRUITS} value={value} onChange={change} />,
  click('radio "Mint"', "label", "Mint"));
component("select", "Lemon", select(), set(FRUIT, "Mint", at(".ant-select"), item("Mint")));
component("search select", null, select({ showSearch: true, options: BAYS.map((value) => ({ value })) }),
  set(FRUIT, "Bay 45", at(".ant-select"), typing("Bay 45"), item("Bay 45")));
component("multiple select", [], select({ mode: "multiple" }), set(FRUIT, "Mint", at(".ant-select"), item("Mint"), key("Escape")));
component("input", "", (value, change) => <Ant.Input aria-label="Note" value={value} onChange={(event) => change(event.target.value)} />,
  fill('textbox "Note"', "ripe"));
component("number", 1, (value, change) => <Ant.InputNumber aria-label="Count" value={value} onChange={change} />,
  fill('spinbutton "Count"', "7"));
component("slider", 3, (value, change) => <Ant.Slider ariaLabelForHandle="Level" max={10} value={value} onChange={change} />,
  set('slider "Level"', "4", at("[role=slider]"), key("Right")));
component("tabs", "Lemon", (value, change) => (
  <Ant.Tabs activeKey={value} onChange={change} items={["Lemon", "Mint"].map((key) => ({ key, label: key }))} />
), click('tab "Mint"', "[role=tab]", "Mint"));
component("collapse", [], (value, change) => (
  <Ant.Collapse activeKey={value} onChange={change} items={[{ key: "more", label: "More", children: "Ripe" }]} />
), click('button ~"More"', ".ant-collapse-header"));
component("dropdown", null, (_, change) => (
  <Ant.Dropdown trigger={["click"]} menu={{ items: [{ key: "peel", label: "Peel" }], onClick: ({ key }) => change(key) }}>
    <Ant.Button>Actions</Ant.Button>
  </Ant.Dropdown>
), click('button "Actions"', "button"), click('menuitem "Peel"', "[role=menuitem]"));
component("tree", [], (value, change) => (
  <Ant.Tree selectedKeys={value} onSelect={(next) => change(next)} treeData={FRUITS.map((key) => ({ key, title: key }))} />
), click('treeitem "Mint"', ".ant-tree-title", "Mint"));
