// Playwright's server runs this for each page. Its snapshots spell out the value of every field, also
// inside other elements' names, so the values of hidden fields are masked wherever they appear.

// A frame that does not answer is missing from the snapshot too.
const FRAME_MILLISECONDS = 5000;
const wrapped = new WeakSet();

// Runs in the page. A field that was once seen hidden stays so when it is uncovered.
function hiddenValues(fields) {
  const known = (globalThis[Symbol.for("hidden fields")] ??= new WeakSet());
  const purposes = /\b(current-password|new-password|one-time-code|cc-number|cc-csc)\b/i;
  for (const field of fields) {
    const masked = field.type === "password" || getComputedStyle(field).webkitTextSecurity !== "none";
    if (masked || purposes.test(field.getAttribute("autocomplete"))) known.add(field);
  }
  return fields.filter((field) => known.has(field)).map((field) => field.value);
}

async function passwordsOf(page) {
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

function wrap(prototype, pageOf) {
  if (wrapped.has(prototype)) return;
  wrapped.add(prototype);
  const ariaSnapshot = prototype.ariaSnapshot;
  prototype.ariaSnapshot = async function (options) {
    const snapshot = await ariaSnapshot.call(this, options);
    return mask(snapshot, await passwordsOf(pageOf(this)));
  };
}

exports.default = ({ page }) => {
  wrap(Object.getPrototypeOf(page), (page) => page);
  wrap(Object.getPrototypeOf(page.locator("body")), (locator) => locator.page());
};
