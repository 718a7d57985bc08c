//! Finds a password that was typed where the system hides those keys from everyone, as macOS does.

use std::sync::Arc;

use deskhand_desktop::operation::Set;
use deskhand_tree::{Node, States};

use super::Shown;
use crate::model::view::View;

/// What such a password leaves unknown.
pub const HIDDEN_KEYS: &str = "any Return that you pressed in a password field, since the system hides its keys; click the button instead";

/// The steps that fill in the password fields whose contents differ between two looks.
pub fn passwords_entered(before: &Arc<View>, after: &View) -> Vec<Shown> {
    let contents = |it: &Node| (it.is(States::FILLED), it.length);
    let filled = after
        .root
        .walk()
        .filter(|it| it.is(States::PASSWORD | States::FILLED));
    let entered = filled.filter_map(|now| {
        let path = (before.root)
            .path_to(&|it| it.handle == now.handle && contents(it) != contents(now))?;
        let reference = before.root.at(&path)?.reference?;
        Some(Shown {
            operation: Set::new(reference.to_string(), "").into(),
            before: before.clone(),
            after: None,
            targets: vec![path],
            secret: true,
        })
    });
    entered.collect()
}

#[cfg(test)]
mod tests {
    use deskhand_tree::{App, Handle, Ref, Role};

    use super::*;
    use crate::model::location::Location;

    fn view(states: Option<States>) -> Arc<View> {
        let field = states.map(|states| Node {
            handle: Handle::new("field"),
            reference: Some(Ref(7)),
            ..Node::new(Role::TextBox, "Password").with_states(States::PASSWORD | states)
        });
        let root = Node::new(Role::Application, "").with_children(field);
        Arc::new(View::of(Location::of(App::default()), root))
    }

    #[test]
    fn a_password_field_that_fills_up_is_a_secret_step() {
        let (empty, filled) = (view(Some(States::empty())), view(Some(States::FILLED)));
        let [step] = &passwords_entered(&empty, &filled)[..] else {
            panic!("one field was filled");
        };
        assert!(step.secret && step.operation == Set::new("e7", "").into());
        // One that comes up filled was not typed in.
        for (before, after) in [
            (&filled, &filled),
            (&filled, &empty),
            (&view(None), &filled),
        ] {
            assert!(passwords_entered(before, after).is_empty());
        }
    }
}
