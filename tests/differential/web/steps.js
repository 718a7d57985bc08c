// The words in which a page says how each of its controls is operated.
//
// A step is given twice: as deskhand's arguments, and as a person's moves with the pointer and the keys.

export const FRUITS = ["Lemon", "Mango", "Mango chutney", "Mint"];
export const OPTIONS = FRUITS.map((fruit) => ({ value: fruit, label: fruit }));
export const BAYS = Array.from({ length: 60 }, (_, index) => `Bay ${index + 1}`);

/** A click on the first showing element that has this CSS selector and, if given, this text. */
export const at = (css, text) => ({ click: JSON.stringify({ css, text }) });
export const option = (text) => at("[role=option]", text);
export const typing = (text) => ({ type: text });
export const key = (chord) => ({ key: chord });
export const BACKGROUND = at("#background");

export const click = (target, css, text) => ({ step: ["click", target], moves: [at(css, text)] });
export const set = (target, value, ...moves) => ({ step: ["set", target, value], moves });
/** Checks a box, which a person does with one click. */
export const check = (target, css, text) => set(target, "true", at(css, text));
/** Types over a field's text, leaves the field so that the edit counts, and comes back. */
export const fill = (target, text, css = "input") =>
  set(target, text, at(css), key("ctrl+a"), typing(text), BACKGROUND, at(css), key("End"));
/** Moves that are made in both twins, to reach the state that the next step starts from. */
export const given = (...moves) => ({ moves });
