//! `click`

use deskhand_desktop::Result;
use deskhand_platform::{Action, Button, Gesture};
use deskhand_tree::{Node, Role, States};

use crate::{call::Call, resolve::Target, settle::Expect};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Manner {
    pub right: bool,
    pub double: bool,
    pub pointer: bool,
}

impl Call {
    pub(super) async fn click(&self, target: &Target, manner: Manner) -> Result<Expect> {
        let node = target.node();
        let action = match manner {
            Manner { pointer: true, .. }
            | Manner {
                right: true,
                double: true,
                ..
            } => None,
            Manner { right: true, .. } => Some(Action::ShowMenu),
            Manner { double: true, .. } => Some(Action::Activate),
            _ => Some(Action::Press),
        };
        let performed = match action {
            Some(action) => self.perform(node, action).await?,
            None => false,
        };
        if !performed {
            let hands = self.hands(&target.view.place).await?;
            let button = if manner.right {
                Button::Right
            } else {
                Button::Left
            };
            let count = if manner.double { 2 } else { 1 };
            hands
                .point(Gesture::Click {
                    at: hands.clear_way(target).await?,
                    button,
                    count,
                })
                .await?;
        }
        Ok(if manner.right {
            Expect::Anything
        } else {
            after_pressing(node)
        })
    }
}

/// By convention, a name that ends in an ellipsis opens a dialog.
pub(super) fn after_pressing(node: &Node) -> Expect {
    let opens = matches!(node.role, Role::Button | Role::MenuItem)
        && (node.name.ends_with('…') || node.name.ends_with("..."));
    if opens && !node.is(States::OCR) {
        Expect::NewWindow
    } else {
        Expect::Anything
    }
}
