//! `type`

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::Action;
use deskhand_tree::{Node, Role, States, outline::mention};

use super::Step;
use crate::{call::Call, resolve::Target, settle::Expect};

/// Text with its line ends as one character each, and no other control characters, which would
/// act as keys.
pub(super) fn checked(text: &str) -> Result<String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    match text
        .chars()
        .find(|c| c.is_control() && !matches!(c, '\n' | '\t'))
    {
        Some(control) => Err(Error::invalid(format!(
            "the text holds the control character {control:?}; for keys, use key"
        ))),
        None => Ok(text),
    }
}

pub(crate) fn is_field(node: &Node) -> bool {
    !matches!(node.role, Role::Terminal | Role::Cell | Role::Table)
        && !node.role.is_window()
        && (node.role.is_text_field() || node.is(States::EDITABLE))
}

/// Whether typing this goes as key events, in which a new line is Return and a tab is Tab.
pub(crate) fn goes_as_keys(node: &Node, text: &str, forced: bool) -> bool {
    forced || !is_field(node) || holds_one_line(node) && text.contains(['\n', '\t'])
}

pub(crate) fn holds_one_line(node: &Node) -> bool {
    node.is(States::PASSWORD)
        || (node.role.is_text_field() || node.role == Role::ComboBox) && !node.is(States::MULTILINE)
}

impl Call {
    pub(super) async fn type_into(
        &self,
        target: &Target,
        text: &str,
        keys: bool,
    ) -> Result<Expect> {
        let (node, place) = (target.node(), &target.view.place);
        if text.is_empty() {
            return Ok(Expect::Nothing);
        }
        if goes_as_keys(node, text, keys) {
            if node.role.is_control()
                && !is_field(node)
                && !keys
                && !node.is(States::FOCUSED)
                && node.role != Role::Terminal
            {
                let message = format!(
                    "{} takes no text. Use click or set, or force key events with keys",
                    mention(node)
                );
                return Err(Error::new(Code::Unsupported, message));
            }
            let keyboard = self.hands(place).await?.element(target).await?;
            let parts = text.split_inclusive(['\t', '\n']).map(|part| Step::Type {
                text: part.to_owned(),
                keys: true,
            });
            self.send_in_parts(&keyboard, target, parts.collect())
                .await?;
            let stays_here = is_field(node) && !text.contains(['\n', '\t']);
            return Ok(if stays_here {
                Expect::Typed(node.reference, text.into())
            } else {
                Expect::Anything
            });
        }
        self.focus_in_passing(target).await?;
        if !self.perform(node, Action::InsertText(text.into())).await? {
            let by_keys = async {
                let keyboard = self.hands(place).await?.element(target).await?;
                keyboard.insert(text, node).await
            };
            if let Err(error) = by_keys.await {
                let is_empty = node.value.is_empty() && !node.is(States::FILLED);
                self.fill_without_keys(target, is_empty, text, error)
                    .await?;
            }
        }
        Ok(Expect::Typed(node.reference, text.into()))
    }

    /// A Return that follows should go to the field that was filled. An app in the background is
    /// left there.
    pub(super) async fn focus_in_passing(&self, target: &Target) -> Result<()> {
        let (node, place) = (target.node(), &target.view.place);
        if place.app.frontmost && !node.is(States::FOCUSED) {
            let hands = self.hands(place).await?;
            if !self.perform(node, Action::Focus).await?
                && let Err(error) = hands.element(target).await
                && matches!(error.code, Code::Stopped | Code::Unresponsive)
            {
                return Err(error);
            }
        }
        Ok(())
    }
}
