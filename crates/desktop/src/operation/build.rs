//! The usual form of each operation that has required arguments.

use super::{
    ChooseFile, Click, Drag, Find, Hover, Key, Menu, Open, Read, Replace, Select, Set, Type, Wait,
};

impl Open {
    /// Opens the app with this name, id or pid, or this file or address.
    pub fn new(app: impl Into<String>) -> Self {
        Self {
            app: app.into(),
            ..Self::default()
        }
    }
}

impl Find {
    /// Lists what matches a selector.
    pub fn new(selector: impl Into<String>) -> Self {
        Self {
            selector: selector.into(),
            ..Self::default()
        }
    }
}

impl Read {
    /// Reads the first page of a ref's or selector's text.
    pub fn new(target: impl Into<String>) -> Self {
        Self {
            target: target.into(),
            ..Self::default()
        }
    }
}

impl Click {
    /// Clicks a ref or selector.
    pub fn new(target: impl Into<String>) -> Self {
        Self {
            target: Some(target.into()),
            ..Self::default()
        }
    }
}

impl Hover {
    /// Rests the pointer on a ref, selector or point.
    pub fn new(target: impl Into<String>) -> Self {
        Self {
            target: target.into(),
            ..Self::default()
        }
    }
}

impl Select {
    /// Makes these refs or selectors the selection.
    pub fn new(targets: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            targets: targets.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// Selects this text in the focused document or field.
    pub fn text(text: impl Into<String>) -> Self {
        Self {
            text: Some(text.into()),
            ..Self::default()
        }
    }
}

impl Replace {
    /// Replaces the one match in the focused document or field.
    pub fn new(old: impl Into<String>, new: impl Into<String>) -> Self {
        Self {
            old: old.into(),
            new: new.into(),
            ..Self::default()
        }
    }
}

impl ChooseFile {
    /// Answers a file dialog with one path.
    pub fn new(path: impl Into<String>) -> Self {
        Self {
            paths: vec![path.into()],
            ..Self::default()
        }
    }
}

impl Type {
    /// Types into what has the focus.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }
}

impl Set {
    /// Gives a ref or selector this value.
    pub fn new(target: impl Into<String>, value: impl Into<String>) -> Self {
        Self {
            target: target.into(),
            value: Some(value.into()),
            ..Self::default()
        }
    }
}

impl Key {
    /// Presses one chord, such as `mod+s`.
    pub fn new(chord: impl Into<String>) -> Self {
        Self {
            chords: vec![chord.into()],
            ..Self::default()
        }
    }
}

impl Menu {
    /// Chooses the item at a path, such as `File > Save As`.
    pub fn new(path: impl Into<String>) -> Self {
        Self {
            path: Some(path.into()),
            ..Self::default()
        }
    }
}

impl Drag {
    /// Drags between refs, selectors or points.
    pub fn new(from: impl Into<String>, to: impl Into<String>) -> Self {
        Self {
            from: from.into(),
            to: to.into(),
            ..Self::default()
        }
    }
}

impl Wait {
    /// Waits until a selector matches something that is showing.
    pub fn new(selector: impl Into<String>) -> Self {
        Self {
            selector: selector.into(),
            ..Self::default()
        }
    }
}
