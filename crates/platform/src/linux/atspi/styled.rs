//! Finds where a page's control is drawn when its own element is hidden for the sake of style.
//!
//! Pages shrink a check box to nothing or move it off the screen, and draw its label instead. Some
//! drop-downs and sliders do the same with their field.

use atspi_common::{Role as Native, State};
use deskhand_tree::Rect;

use super::{
    context::{Context, Facts},
    mapping::NativeStates,
    object::Object,
};
use crate::Result;

/// A control no larger than this is not meant to be seen.
const TINY: i32 = 2;
/// The greatest height of a wrapper that can be the drawn box of one control.
const MAX_BOX_HEIGHT: i32 = 80;

/// Whether an element with these states is of a kind that pages hide in this way.
pub fn may_be_styled(context: &Context, states: NativeStates) -> bool {
    let is_drop_down = states.has(State::HasPopup) && states.has(State::Expandable);
    // No state tells a slider, so anything in a small wrapper may be one.
    let is_wrapped = (context.parent).is_some_and(|it| it.height <= MAX_BOX_HEIGHT);
    let is_slider = is_wrapped && states.has(State::Focusable);
    context.ancestry.in_page
        && !context.hidden
        && states.has(State::Visible)
        && (states.has(State::Checkable) || is_drop_down || is_slider)
}

/// Gives a control the place of what is drawn for it, and makes it show if that does.
pub async fn as_drawn(object: &Object, context: &Context, facts: Facts) -> Result<Facts> {
    let own = facts.extents.filter(|it| !it.is_empty());
    let is_tiny = own.is_none_or(|it| it.width <= TINY && it.height <= TINY);
    let shows = facts.states.has(State::Showing);
    if shows && !is_tiny {
        return Ok(facts);
    }
    let at = |extents: Rect| Facts {
        extents: Some(extents),
        states: facts.states.with(State::Showing),
        ..facts
    };
    let is_box = matches!(
        facts.native,
        Native::CheckBox | Native::RadioButton | Native::ToggleButton
    );
    if is_box && let Some(label) = object.labeller().await? {
        let label = label.facts().await?;
        let drawn = label.extents.filter(|_| label.states.has(State::Showing));
        return Ok(drawn.map_or(facts, at));
    }
    let (Some(parent), Some(page)) = (context.parent, context.page) else {
        return Ok(facts);
    };
    let is_moved_left = own.is_some_and(|it| it.right() <= parent.x);
    if matches!(facts.native, Native::ComboBox | Native::Slider) {
        let is_drawn = (is_tiny || is_moved_left || facts.native == Native::Slider)
            && parent.height <= MAX_BOX_HEIGHT
            && page.contains(parent.center());
        return Ok(if is_drawn { at(parent) } else { facts });
    }
    // A label of plain text can be left out of the tree, so its place is not known. A box with no
    // size is then reported as reaching to the far corner of its parent.
    let is_stretched =
        |it: Rect| it.right() >= parent.right() - 1 && it.bottom() >= parent.bottom() - 1;
    let is_drawn = own.is_some_and(|own| {
        (page.y..page.bottom()).contains(&own.y)
            && (is_tiny && shows || is_moved_left || is_stretched(own))
    });
    Ok(if is_box && is_drawn {
        at(Rect::default())
    } else {
        facts
    })
}
