//! Holds Return back until the default button that it is for is enabled.
//!
//! Some dialogs, such as GTK's for saving, enable that button only a moment after their field has
//! changed, and ignore Return until then. A person is never that quick. If the button stays
//! disabled, Return is sent anyway, since the field may have a use of its own for it.

use deskhand_desktop::Result;
use deskhand_tree::{
    Node, States,
    keys::{Chord, Key},
};

use super::{keyboard::Keyboard, text::type_exactly};
use crate::{
    act::{ENABLE_TIME, maybe_sent, permit::Permit},
    model::{fields::holds_one_line, step::Step, target::Target, view::ALONE},
};

/// Sends the keys or the text of `part` to `focus`. True if a Return in it had to wait.
pub(super) async fn send_when_ready(
    permit: &Permit<'_>,
    keyboard: &Keyboard<'_>,
    part: &Step,
    focus: &Target,
) -> Result<bool> {
    let send = async |part: &Step| match part {
        Step::Keys { chords, .. } => keyboard.press(chords).await,
        _ => type_exactly(permit, keyboard, focus, part.text().unwrap_or_default()).await,
    };
    let Some(((before, rest), button)) =
        split_at_return(part).and_then(|parts| Some((parts, disabled_default(focus)?)))
    else {
        return send(part).await.map(|()| false);
    };
    let finish = async {
        let is_enabled = |now: &Node| !now.is(States::DISABLED);
        let location = &focus.view.location;
        let now = (permit.observer)
            .watch(location, button, ALONE, ENABLE_TIME, &is_enabled)
            .await?;
        send(&rest).await.map(|()| is_enabled(&now))
    };
    match before {
        None => finish.await,
        Some(before) => {
            send(&before).await?;
            finish.await.map_err(maybe_sent)
        }
    }
}

/// What comes before the first Return, if anything does, and the rest.
fn split_at_return(part: &Step) -> Option<(Option<Step>, Step)> {
    if let Step::Keys { chords, .. } = part {
        let keys = |chords: &[Chord]| Step::Keys {
            chords: chords.to_vec(),
            more: false,
        };
        let at = (chords.iter()).position(|chord| *chord == Chord::plain(Key::Return))?;
        return Some(((at > 0).then(|| keys(&chords[..at])), keys(&chords[at..])));
    }
    let typed = |text: &str| Step::Type {
        text: text.to_owned(),
        keys: true,
    };
    let text = part.text()?;
    let at = text.find('\n')?;
    Some(((at > 0).then(|| typed(&text[..at])), typed(&text[at..])))
}

/// The default button that Return in this field would press, if it is disabled.
fn disabled_default(focus: &Target) -> Option<&Node> {
    if !holds_one_line(focus.node()) {
        return None;
    }
    let window = (focus.lineage().into_iter()).rfind(|above| above.role.is_window())?;
    window
        .walk()
        .find(|part| part.is(States::DEFAULT) && part.is(States::DISABLED))
}
