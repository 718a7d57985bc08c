// Shows React components as a page's controls.

import { useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

import { control, tell } from "./probe.js";

/** Adds a control. `render` gets its value, which starts as `initial`, and the function that changes that. */
export function component(name, initial, render, ...steps) {
  function Controlled() {
    const [value, setValue] = useState(initial);
    return render(value, (next) => {
      tell("value", next);
      setValue(next);
    });
  }
  const mount = (stage) => {
    const root = createRoot(stage);
    flushSync(() => root.render(<Controlled />));
    return () => root.unmount();
  };
  control(name, mount, ...steps);
}
