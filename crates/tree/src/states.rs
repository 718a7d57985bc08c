//! The flags of an element. Each is named for the unusual case, so most elements have none.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct States: u32 {
        const FOCUSED = 1;
        const DISABLED = 1 << 1;
        const CHECKED = 1 << 2;
        const MIXED = 1 << 3;
        const SELECTED = 1 << 4;
        const EXPANDED = 1 << 5;
        const COLLAPSED = 1 << 6;
        const PRESSED = 1 << 7;
        const READONLY = 1 << 8;
        const EDITABLE = 1 << 9;
        const MULTILINE = 1 << 10;
        const PASSWORD = 1 << 11;
        /// A password field that is not empty. Nothing else about its contents is shown.
        const FILLED = 1 << 12;
        const MODAL = 1 << 13;
        /// The button that Enter presses.
        const DEFAULT = 1 << 14;
        /// Not showing: scrolled away, on another tab, in a closed menu.
        const HIDDEN = 1 << 15;
        /// The window that has the keyboard.
        const ACTIVE = 1 << 16;
        const MINIMIZED = 1 << 17;
        const BUSY = 1 << 18;
        const INVALID = 1 << 19;
        /// The id is generated, and will differ in another run or version.
        const UNSTABLE_ID = 1 << 20;
        /// Read from pixels, not from a tree.
        const OCR = 1 << 21;
        /// A password or a card number in it can be read on the screen, so no agent gets its picture.
        const UNCOVERED = 1 << 22;
        /// Hidden only because it is scrolled out of view.
        const OFFSCREEN = 1 << 23;
        /// It holds more than its children and its `more` account for.
        const PARTIAL = 1 << 24;
        /// Items above its children get elements only once they are scrolled to.
        const MORE_ABOVE = 1 << 25;
        /// Items below its children get elements only once they are scrolled to.
        const MORE_BELOW = 1 << 26;
        /// It shows a choice or items that the app does not report.
        const UNKNOWN_VALUE = 1 << 27;
        /// A field that lists options for what is typed into it.
        const SUGGESTS = 1 << 28;
        /// A row or a cell that has a check box of its own, which is empty.
        const UNCHECKED = 1 << 29;
        /// From a backend: only a row's pixels tell whether it has a check box. No view has this.
        const BOX_UNKNOWN = 1 << 30;
    }
}

impl States {
    pub fn names(self) -> impl Iterator<Item = String> {
        self.iter_names().map(|(name, _)| name.to_ascii_lowercase())
    }
}

impl Serialize for States {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.names())
    }
}

impl<'de> Deserialize<'de> for States {
    /// Ignores states from a later version, so that its files still open.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let names = Vec::<String>::deserialize(deserializer)?;
        let known = names
            .iter()
            .filter_map(|name| Self::from_name(&name.to_ascii_uppercase()));
        Ok(known.collect())
    }
}
