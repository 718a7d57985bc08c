//! An operation's title in a conversation.

use super::Operation;

/// Defines both [`Operation::words`] and [`Operation::named`] from one exhaustive list.
macro_rules! words {
    ($($variant:ident($arguments:pat) => $words:expr,)*) => {
        impl Operation {
            /// Returns the verb while it runs, the verb once it is done, and the object.
            fn words(&self) -> (&'static str, &'static str, &str) {
                match self {
                    $(Self::$variant($arguments) => $words,)*
                }
            }

            /// Returns the operation with this [`name`](Self::name), with empty arguments.
            pub fn named(name: &str) -> Option<Self> {
                let all = [$(Self::$variant(Default::default()),)*];
                all.into_iter().find(|operation| operation.name() == name)
            }
        }
    };
}

words! {
    Apps(_) => ("Listing", "Listed", "the open apps"),
    Open(open) => ("Opening", "Opened", readable(Some(&open.app), "an app")),
    See(see) => ("Looking at", "Looked at", readable(see.app.as_ref(), "the window")),
    Find(find) => ("Looking for", "Looked for", readable(Some(&find.selector), "an element")),
    Read(read) => ("Reading", "Read", readable(Some(&read.target), "the text")),
    Click(click) => ("Clicking", "Clicked", readable(click.target.as_ref(), "")),
    Hover(hover) => ("Pointing at", "Pointed at", readable(Some(&hover.target), "an element")),
    Select(select) => ("Selecting", "Selected", match (&select.text, &select.targets[..]) {
        (Some(_), _) => "text",
        (None, [one]) => readable(Some(one), "an item"),
        (None, _) => "several items",
    }),
    Replace(_) => ("Replacing", "Replaced", "text"),
    ChooseFile(choose) => ("Choosing", "Chose", match &choose.paths[..] {
        [one] => one,
        _ => "files",
    }),
    Type(_) => ("Typing", "Typed", ""),
    Set(set) => ("Setting", "Set", readable(Some(&set.target), "a value")),
    Key(_) => ("Pressing", "Pressed", "keys"),
    Menu(menu) => match &menu.path {
        Some(path) => ("Choosing", "Chose", readable(Some(path), "")),
        None => ("Reading", "Read", "the menus"),
    },
    Scroll(_) => ("Scrolling", "Scrolled", ""),
    Drag(_) => ("Dragging", "Dragged", ""),
    Window(_) => ("Arranging", "Arranged", "a window"),
    Wait(wait) => ("Waiting for", "Waited for", readable(Some(&wait.selector), "the app")),
    Screenshot(_) => ("Taking", "Took", "a screenshot"),
    Batch(_) => ("Doing", "Did", "several steps"),
}

/// Returns the argument, unless it is missing, a ref or a pid, which mean nothing to the user.
fn readable<'a>(argument: Option<&'a String>, otherwise: &'static str) -> &'a str {
    let is_number = |text: &str| text.trim_start_matches('e').parse::<u64>().is_ok();
    let argument = argument.filter(|text| !text.is_empty() && !is_number(text));
    argument.map_or(otherwise, String::as_str)
}

impl Operation {
    /// Describes it to the user: "Looking at Mail", or once it is `done`, "Looked at Mail". The
    /// title never has the text that is entered, which could be a password.
    pub fn title(&self, done: bool) -> String {
        let (doing, did, object) = self.words();
        let verb = if done { did } else { doing };
        format!("{verb} {object}").trim_end().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::operation::{Click, See, Set};

    #[test]
    fn a_title_names_its_object_but_no_ref_pid_or_value() {
        let title = |operation: Operation| operation.title(false);
        assert_eq!(
            title(See::default().in_app("Mail").into()),
            "Looking at Mail"
        );
        assert_eq!(
            title(See::default().in_app(42).into()),
            "Looking at the window"
        );
        assert_eq!(title(Click::new("e9").into()), "Clicking");
        assert_eq!(title(Set::new("#pin", "hunter2").into()), "Setting #pin");
        assert_eq!(
            Operation::named("open").unwrap().title(true),
            "Opened an app"
        );
    }
}
