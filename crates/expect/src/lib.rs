//! One thing that a step of a flow or a batch expects, and where a tree has it.

use deskhand_desktop::recording::{Message, is_field};
use deskhand_heal::shortened;
use deskhand_tree::{
    Node, Role, Selector, States,
    selector::{Name, Path},
    text::normalize,
};

pub mod wording;

use wording::Wording;

/// What a message may repeat of a run.
#[derive(Clone, Copy, Default)]
pub struct Echoes<'a> {
    /// The parameters' values, and what the steps have typed.
    pub entered: &'a [&'a str],
    /// The app's name, which its titles may gain.
    pub app: &'a str,
    /// The name of the step's target, which may have gained a word since the recording.
    pub target: &'a str,
    /// The name that it had in the recording, if it is known to have been renamed.
    pub former_target: Option<&'a str>,
}

#[derive(Clone, Debug)]
pub enum Expected {
    Selector(Selector),
    Digest(String),
}

impl Expected {
    fn role(&self) -> Option<Role> {
        match self {
            Self::Selector(selector) => selector.steps.last()?.role,
            Self::Digest(_) => None,
        }
    }

    fn wording(&self) -> Option<Wording<'_>> {
        match self {
            Self::Selector(selector) => match selector.steps.last()?.name.as_ref()? {
                Name::Is(text) => Some(Wording::Is(text)),
                Name::Contains(text) => Some(Wording::Contains(text)),
            },
            Self::Digest(digest) => Some(Wording::Digest(digest)),
        }
    }

    /// Whether it may mean a message or a window, and not just a control, a row or the like.
    pub fn may_be_message(&self) -> bool {
        use Role::*;
        (self.role())
            .is_none_or(|it| it.is_window() || matches!(it, Text | Paragraph | Status | Alert))
    }

    /// Whether it is a control, a row or the like, which need only be there. With `in_fields`, the
    /// text in a field counts too.
    pub fn is_state_in(&self, tree: &Node, in_fields: bool) -> bool {
        use Role::*;
        let Self::Selector(selector) = self else {
            return false;
        };
        let is_state = |node: &Node| match (self.role(), self.wording()) {
            _ if selector.has_conditions() && !node.role.is_window() => true,
            (Some(_), _) => !self.may_be_message(),
            (None, None) => !matches!(node.role, Status | Alert),
            (None, Some(Wording::Is(_))) => node.role.is_control() || node.role == Image,
            (None, _) => in_fields && is_field(node),
        };
        showing(selector, tree).any(is_state)
    }

    /// Those of a tree's messages that it means.
    pub fn messages_in<'m>(
        &self,
        tree: &Node,
        messages: impl IntoIterator<Item = &'m Message>,
        echoes: Echoes<'_>,
    ) -> Vec<&'m Message> {
        let places = self.places(tree);
        let is_placed = |message: &Message| {
            (places.as_ref()).is_none_or(|all| all.iter().any(|it| message.path.starts_with(it)))
        };
        let messages = messages.into_iter();
        (messages.filter(|it| is_placed(it) && self.says(it, echoes))).collect()
    }

    /// Whether a message has its words, wherever that message is.
    pub fn says(&self, message: &Message, echoes: Echoes<'_>) -> bool {
        use Role::*;
        let Some(wording) = self.wording() else {
            return self.role() == Some(message.role) || self.role().is_none();
        };
        let fits = |text: &str| wording.fits(text, echoes.entered);
        let name = echoes.target.trim();
        let has_older_name = || {
            let mut older =
                (shortened(name).into_iter()).chain(echoes.former_target.map(str::to_owned));
            !name.is_empty()
                && message.text.contains(name)
                && older.any(|it| fits(&message.text.replacen(name, &it, 1)))
        };
        matches!(self.role(), None | Some(Text | Paragraph | Status | Alert))
            && (fits(&message.text)
                || !message.new_part.is_empty()
                    && message.new_part != message.text
                    && fits(&message.new_part)
                || has_older_name())
    }

    /// The windows and dialogs of a tree that it means.
    pub fn windows_in<'t>(&self, tree: &'t Node, echoes: Echoes<'_>) -> Vec<&'t Node> {
        let places = self.places(tree);
        let is_placed = |node: &Node| {
            let is_it = |path: &Path| tree.at(path).is_some_and(|it| std::ptr::eq(it, node));
            self.is_plain() || places.iter().flatten().any(is_it)
        };
        let windows = tree.walk().filter(|it| !it.is(States::HIDDEN));
        (windows.filter(|it| self.titles(it, echoes) && is_placed(it))).collect()
    }

    /// Whether a window has its title. A dialog may have become a window, or the reverse.
    pub fn titles(&self, window: &Node, echoes: Echoes<'_>) -> bool {
        if !window.role.is_window() || self.role().is_some_and(|role| !role.is_window()) {
            return false;
        }
        let Some(wording) = self.wording() else {
            let role = self.role();
            return role == Some(window.role)
                || (role, window.role) == (Some(Role::Dialog), Role::AlertDialog);
        };
        let fits = |text: &str| wording.fits(text, echoes.entered);
        let title = window.name.replace(['–', '—', '|'], "-");
        // A main window's title names its document too, which `~` leaves open.
        let is_part = matches!(wording, Wording::Contains(_)) && self.role() == Some(Role::Window);
        fits(&window.name)
            || retitled(&title, echoes.app).iter().any(|it| fits(it))
            || is_part && title.split(" - ").any(fits)
    }

    /// Whether only its words and its role say what it means.
    pub fn is_plain(&self) -> bool {
        match self {
            Self::Selector(selector) => {
                matches!(&selector.steps[..], [step] if step.id.is_none() && step.nth.is_none())
                    && !selector.has_conditions()
            }
            Self::Digest(_) => true,
        }
    }

    /// The elements that it selects whatever they say, or `None` if that is all of them.
    fn places(&self, tree: &Node) -> Option<Vec<Path>> {
        let Self::Selector(selector) = self else {
            return None;
        };
        let mut selector = selector.clone();
        let last = selector.steps.last_mut()?;
        if last.nth.is_none() {
            last.name = None;
            // The role of a run of text differs between toolkits.
            last.role.take_if(|role| *role == Role::Text);
        }
        let is_open = last.role.is_none() && self.is_plain();
        (!is_open).then(|| selector.select(tree))
    }
}

impl std::fmt::Display for Expected {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Selector(selector) => selector.fmt(f),
            Self::Digest(_) => f.write_str("the recorded message (`expect_digest`)"),
        }
    }
}

/// What a title that starts or ends with its app's name is without that name, or with another form
/// of it. "Thunar File Manager" is also "Thunar" and "File Manager".
fn retitled(title: &str, app: &str) -> Vec<String> {
    let (title, app) = (normalize(title), normalize(app));
    let mut names = Vec::from_iter(Some(app.as_str()).filter(|it| !it.is_empty()));
    if let Some((own, kind)) = app.split_once(' ').filter(|(_, kind)| kind.contains(' ')) {
        names.extend([own, kind]);
    }
    let mut found = Vec::new();
    for name in &names {
        let others = names.iter().chain(&[""]);
        if let Some(rest) = title.strip_suffix(&format!(" {name}")) {
            found.extend(others.map(|other| format!("{rest} {other}")));
        } else if let Some(rest) = title.strip_prefix(&format!("{name} ")) {
            found.extend(others.map(|other| format!("{other} {rest}")));
        }
    }
    found
}

/// The elements that a selector matches and that are not hidden.
pub fn showing<'t>(selector: &Selector, tree: &'t Node) -> impl Iterator<Item = &'t Node> {
    let matches = selector.select(tree).into_iter();
    (matches.filter_map(|path| tree.at(&path))).filter(|node| !node.is(States::HIDDEN))
}

/// Whether something that should be gone shows. A title may have slots.
pub fn lingers(selector: &str, tree: &Node, echoes: Echoes<'_>) -> bool {
    let Ok(selector) = selector.parse::<Selector>() else {
        return false;
    };
    if showing(&selector, tree).next().is_some() {
        return true;
    }
    let expected = Expected::Selector(selector);
    expected.role().is_some() && !expected.windows_in(tree, echoes).is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_may_gain_only_the_name_of_its_app() {
        for (expected, shown, counts) in [
            (r#"dialog "Preferences""#, "Notes Preferences", true),
            (r#"dialog "Preferences""#, "Preferences — Notes", true),
            (r#"window "Untitled {}""#, "Untitled 2 - Notes", true),
            (r#"window ~"Notes""#, "Letter - Notes", true),
            (r#"dialog "Editor Preferences""#, "Notes Preferences", false),
            (r#"dialog "Export""#, "Export Failed", false),
            (r#"dialog ~"Payment""#, "Payment - Declined", false),
            (
                r#"window ~"Order saved""#,
                "Order saved in part - Notes",
                false,
            ),
            (r#"dialog "Save Changes""#, "Discard Changes", false),
        ] {
            let expected = Expected::Selector(expected.parse().unwrap());
            let echoes = Echoes {
                app: "notes",
                ..Echoes::default()
            };
            let window = Node::new(Role::Dialog, shown);
            assert_eq!(expected.titles(&window, echoes), counts, "{shown}");
        }
    }

    #[test]
    fn a_title_may_call_its_app_by_another_part_of_its_name() {
        for (app, expected, shown, counts) in [
            (
                "Lumen Image Viewer",
                "Image Viewer Options",
                "Lumen Options",
                true,
            ),
            (
                "Lumen Image Viewer",
                "About Lumen",
                "About Lumen Image Viewer",
                true,
            ),
            ("Lumen Image Viewer", "Options", "Lumen Options", true),
            (
                "Lumen Image Viewer",
                "Image Options",
                "Lumen Options",
                false,
            ),
            ("Lumen Image Viewer", "Lumen Options", "Lumen Error", false),
            ("Text Editor", "Text Options", "Editor Options", false),
        ] {
            let expected = Expected::Selector(format!("dialog {expected:?}").parse().unwrap());
            let echoes = Echoes {
                app,
                ..Echoes::default()
            };
            let window = Node::new(Role::Dialog, shown);
            assert_eq!(expected.titles(&window, echoes), counts, "{shown}");
        }
    }
}
