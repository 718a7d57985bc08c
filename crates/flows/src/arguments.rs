//! Reads and edits the text arguments of an operation.

use deskhand_desktop::{
    Operation,
    operation::{
        Apps, Batch, ChooseFile, Click, Drag, Find, Hover, Key, Menu, Open, Read, Replace,
        Screenshot, Scroll, See, Select, Set, Type, Wait, Window,
    },
};

/// What the text of an argument means to a flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// The selector, ref or point that the step acts on. Healing may replace it.
    Target,
    /// The path of the menu item that the step chooses. Healing may replace it.
    MenuPath,
    /// A selector that the step only looks for.
    Selector,
    /// Text that the step enters.
    Input,
    /// The app that the step runs in.
    App,
    /// Part of the title of the window that the step runs in.
    Window,
    /// Any other text, such as a chord. Recording puts no parameter in it.
    Other,
}

impl Kind {
    pub fn is_selector(self) -> bool {
        matches!(self, Self::Target | Self::Selector)
    }

    pub fn is_target(self) -> bool {
        matches!(self, Self::Target | Self::MenuPath)
    }
}

/// Calls `visit` with the key, the kind and the text of each text argument.
///
/// The patterns name every field, so a new operation or argument does not compile until it is
/// handled here.
#[rustfmt::skip]
pub(crate) fn for_each_text(
    operation: &mut Operation,
    mut visit: impl FnMut(&'static str, Kind, &mut String),
) {
    let mut text = |key, kind, text: Option<&mut String>| {
        if let Some(text) = text {
            visit(key, kind, text);
        }
    };
    let (app, window) = match operation {
        Operation::Apps(Apps {}) => return,
        Operation::Open(Open { app, with, timeout: _ }) => {
            text("app", Kind::Other, Some(app));
            return text("with", Kind::Other, with.as_mut());
        }
        Operation::See(See {
            under, app, window,
            all: _, format: _, offset: _, max_depth: _, max_elements: _, timeout: _,
        }) => {
            text("under", Kind::Selector, under.as_mut());
            (app, window)
        }
        Operation::Find(Find { selector, app, window, offset: _, timeout: _ })
        | Operation::Wait(Wait { selector, app, window, gone: _, timeout: _ }) => {
            text("selector", Kind::Selector, Some(selector));
            (app, window)
        }
        Operation::Read(Read { target, app, window, offset: _, raw: _, styled: _ }) => {
            text("target", Kind::Selector, Some(target));
            (app, window)
        }
        Operation::Click(Click {
            target, with, app, window, at: _, right: _, double: _, pointer: _,
        }) => {
            text("target", Kind::Target, target.as_mut());
            text("with", Kind::Other, with.as_mut());
            (app, window)
        }
        Operation::Hover(Hover { target, app, window }) => {
            text("target", Kind::Target, Some(target));
            (app, window)
        }
        Operation::Select(Select { targets, text: wanted, prefix, suffix, app, window, caret: _ }) => {
            for target in targets {
                text("targets", Kind::Target, Some(target));
            }
            text("text", Kind::Input, wanted.as_mut());
            text("prefix", Kind::Input, prefix.as_mut());
            text("suffix", Kind::Input, suffix.as_mut());
            (app, window)
        }
        Operation::Replace(Replace { old, new, within, app, window, all: _ }) => {
            text("old", Kind::Input, Some(old));
            text("new", Kind::Input, Some(new));
            text("in", Kind::Target, within.as_mut());
            (app, window)
        }
        Operation::ChooseFile(ChooseFile { paths, app, window }) => {
            for path in paths {
                text("paths", Kind::Input, Some(path));
            }
            (app, window)
        }
        Operation::Type(Type { text: typed, into, app, window, keys: _ }) => {
            text("text", Kind::Input, Some(typed));
            text("into", Kind::Target, into.as_mut());
            (app, window)
        }
        Operation::Set(Set { target, value, secret, app, window }) => {
            text("target", Kind::Target, Some(target));
            text("value", Kind::Input, value.as_mut());
            text("secret", Kind::Other, secret.as_mut());
            (app, window)
        }
        Operation::Key(Key { chords, app, window }) => {
            for chord in chords {
                text("chords", Kind::Other, Some(chord));
            }
            (app, window)
        }
        Operation::Menu(Menu { path, app, window, whole: _ }) => {
            text("path", Kind::MenuPath, path.as_mut());
            (app, window)
        }
        Operation::Scroll(Scroll { target, to, app, window, direction: _, pages: _ }) => {
            // With `to`, that is what the step acts on.
            let kind = if to.is_some() { Kind::Selector } else { Kind::Target };
            text("target", kind, target.as_mut());
            text("to", Kind::Target, to.as_mut());
            (app, window)
        }
        Operation::Drag(Drag { from, to, with, app, window }) => {
            text("from", Kind::Target, Some(from));
            text("to", Kind::Target, Some(to));
            text("with", Kind::Other, with.as_mut());
            (app, window)
        }
        Operation::Screenshot(Screenshot { out, app, window, ocr: _, in_place: _ }) => {
            // A path in a flow comes from TOML, so it is UTF-8.
            if let Some(mut path) = out.as_ref().and_then(|path| path.to_str()).map(String::from) {
                text("out", Kind::Other, Some(&mut path));
                *out = Some(path.into());
            }
            (app, window)
        }
        Operation::Window(Window { app, window, action: _, to: _ })
        // A flow holds no batch: `Step::parse` refuses one, and one is recorded step by step.
        | Operation::Batch(Batch { app, window, steps: _ }) => (app, window),
    };
    text("app", Kind::App, app.as_mut());
    text("window", Kind::Window, window.as_mut());
}

/// Lists the key, the kind and the text of each text argument.
pub(crate) fn texts(operation: &Operation) -> Vec<(&'static str, Kind, String)> {
    let mut texts = Vec::new();
    for_each_text(&mut operation.clone(), |key, kind, text| {
        texts.push((key, kind, std::mem::take(text)));
    });
    texts
}

/// Lists the selectors, refs, points or menu path that the operation acts on.
pub(crate) fn targets(operation: &Operation) -> Vec<String> {
    let texts = texts(operation).into_iter();
    let targets = texts.filter(|(_, kind, _)| kind.is_target());
    targets.map(|(.., text)| text).collect()
}

/// Replaces the operation's targets in order, for as long as there are new ones.
pub(crate) fn set_targets(operation: &mut Operation, new: impl IntoIterator<Item = String>) {
    let mut new = new.into_iter();
    for_each_text(operation, |_, kind, text| {
        if kind.is_target()
            && let Some(target) = new.next()
        {
            *text = target;
        }
    });
}

/// Returns the app and the window that the operation is to run in.
pub(crate) fn app_and_window(operation: &Operation) -> (Option<String>, Option<String>) {
    let texts = texts(operation);
    let find = |wanted| texts.iter().find(|(_, kind, _)| *kind == wanted);
    [Kind::App, Kind::Window]
        .map(|kind| find(kind).map(|(.., text)| text.clone()))
        .into()
}

#[cfg(test)]
mod tests {
    use deskhand_desktop::operation::parse_steps;

    use super::*;

    /// A heal is written to the flow's file under these keys.
    #[test]
    fn each_text_is_visited_under_the_key_that_a_flow_has_for_it() {
        let steps = "open x\nsee --under x --app x --window x\nfind x\nwait x\nread x\nclick x
            type x --into x\nset x x\nset x --secret x\nkey x x\nmenu x\nscroll --target x --to x
            drag x x --with x\nscreenshot --out x\nwindow close --app x\nopen x --with x\nhover x
            select x --text x --prefix x --suffix x\nreplace x x --in x\nchoose-file x x";
        for mut operation in parse_steps(steps).unwrap().into_iter().map(Operation::from) {
            for_each_text(&mut operation, |key, _, text| *text = format!("<{key}>"));
            for (key, value) in crate::step::fields(&operation) {
                let written = value.to_string();
                let is_text = !matches!(key.as_str(), "op" | "action");
                assert_eq!(written.contains(&format!("<{key}>")), is_text, "{key}");
                assert!(!written.contains("\"x\""), "{key} was left out");
            }
        }
    }

    #[test]
    fn only_what_a_step_acts_on_is_a_target() {
        for (step, expected) in [
            ("drag a b --app c", &["a", "b"][..]),
            ("set a b", &["a"]),
            ("menu a", &["a"]),
            ("scroll --target a", &["a"]),
            ("scroll --target a --to b", &["b"]),
            ("wait a", &[]),
            ("click --at 1,2", &[]),
        ] {
            let mut operation = parse_steps(step).unwrap().remove(0).operation;
            assert_eq!(targets(&operation), expected, "{step}");
            set_targets(&mut operation, std::iter::repeat("new".into()));
            assert_eq!(targets(&operation), vec!["new"; expected.len()], "{step}");
        }
    }
}
