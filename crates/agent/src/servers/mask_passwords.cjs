// Playwright's server runs this for each page. Its snapshots spell out the value of every field, also
// inside other elements' names, so the values of hidden fields are masked wherever they appear.

// A frame that does not answer is missing from the snapshot too.
const FRAME_MILLISECONDS = 5000;
const wrapped = new WeakSet();

/** @typedef {import("playwright-core").Page} Page */

/**
 * Runs in the page. A field that was once seen hidden stays so when it is uncovered.
 * @param {HTMLInputElement[]} fields
 */
function hiddenValues(fields) {
  const page = /** @type {Record<symbol, WeakSet<Element>>} */ (/** @type {unknown} */ (globalThis));
  const known = (page[Symbol.for("hidden fields")] ??= new WeakSet());
  const labels = /\b(password|passphrase|pin|cvc|cvv|otp|card.?number|(security|verification|one.time).?code)\b/i;
  const purposes = /\b(current-password|new-password|one-time-code|cc-number|cc-csc)\b/i;
  for (const field of fields) {
    const security = getComputedStyle(field).getPropertyValue("-webkit-text-security");
    const masked = field.type === "password" || security !== "none";
    const names = [field.name, field.id, field.placeholder, field.ariaLabel, field.labels?.[0]?.textContent];
    const named = ["text", "tel", "number"].includes(field.type) && labels.test(names.join(" "));
    if (masked || named || purposes.test(field.getAttribute("autocomplete") ?? "")) known.add(field);
  }
  return fields.filter((field) => known.has(field)).map((field) => field.value);
}

/**
 * @param {Page} page
 * @returns {Promise<string[]>}
 */
async function passwordsOf(page) {
  /** @param {import("playwright-core").Frame} frame */
  const read = (frame) =>
    Promise.race([
      frame.locator("input, textarea").evaluateAll(hiddenValues),
      new Promise((resolve) => setTimeout(resolve, FRAME_MILLISECONDS, []).unref()),
    ]).catch((error) => {
      if (frame.isDetached()) return [];
      throw error;
    });
  const loaded = page.frames().filter((frame) => frame.url());
  return (await Promise.all(loaded.map(read))).flat();
}

/**
 * @param {string} snapshot
 * @param {string[]} passwords
 */
function mask(snapshot, passwords) {
  // A snapshot collapses white space, and may quote a text as JSON and then again as YAML.
  const spellings = passwords.flatMap((password) => {
    const plain = password.replace(/[\u200b\u00ad]/g, "").trim().replace(/\s+/g, " ");
    const quoted = JSON.stringify(plain).slice(1, -1);
    return plain ? [plain, quoted, quoted.replaceAll("'", "''")] : [];
  });
  for (const spelling of spellings.sort((a, b) => b.length - a.length)) {
    const pattern = spelling.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    // A short one would be found inside refs and ordinary words.
    const alone = spelling.length < 4 ? `(?<!\\w)${pattern}(?!\\w)` : pattern;
    snapshot = snapshot.replace(new RegExp(alone, "g"), "••••");
  }
  return snapshot;
}

/**
 * @template {{ariaSnapshot(options?: object): Promise<string>}} T
 * @param {T} prototype
 * @param {(it: T) => Page} pageOf
 */
function wrap(prototype, pageOf) {
  if (wrapped.has(prototype)) return;
  wrapped.add(prototype);
  const ariaSnapshot = prototype.ariaSnapshot;
  prototype.ariaSnapshot = async function (options) {
    const snapshot = await ariaSnapshot.call(this, options);
    return mask(snapshot, await passwordsOf(pageOf(this)));
  };
}

/** @param {{page: Page}} loaded */
exports.default = ({ page }) => {
  wrap(Object.getPrototypeOf(page), (page) => page);
  wrap(Object.getPrototypeOf(page.locator("body")), (locator) => locator.page());
};
