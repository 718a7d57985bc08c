//! Finds the name that a user would call an element by.

use std::collections::HashMap;

use atspi_common::Role as Native;
use deskhand_tree::Role;
use futures_util::future::try_join_all;
use tokio::try_join;

use super::{
    context::{Facts, may_be_showing},
    corrections,
    element::Element,
    mapping,
    object::{Object, when},
};
use crate::{Result, linux::quirks::Quirk};

/// How many levels inside a control, and how many elements per level, are searched for its caption.
const CAPTION_LEVELS: usize = 7;
const CAPTION_WIDTH: usize = 8;

pub struct Names {
    pub name: String,
    pub label: String,
    /// Its name shows that it is a view with [`Quirk::DrawsOlderViews`].
    pub is_drawn_view: bool,
}

impl Element<'_> {
    pub async fn own_names(&self) -> Result<Names> {
        let Facts {
            toolkit, native, ..
        } = self.facts;
        let (object, role) = (self.object, self.resolved.role);
        let nameless = matches!(role, Role::Separator | Role::ScrollBar)
            || native == Native::Viewport
            // A label's name repeats its text and the value of the field inside it.
            || (native == Native::Label && self.context.ancestry.in_page);
        let is_field = role.is_text_field()
            || matches!(role, Role::ComboBox | Role::Slider | Role::ProgressBar);
        let (name, labeller) = try_join!(
            when(!nameless, object.name()),
            when(is_field, object.labeller())
        )?;
        let is_drawn_view = toolkit.has(Quirk::DrawsOlderViews)
            && native == Native::Filler
            && ["TreeView", "IconView"]
                .iter()
                .any(|kind| name.ends_with(kind));
        let mut name = corrections::name(toolkit, role, mapping::plain(&name));
        let label = match labeller {
            Some(_) if self.is_web() => name.clone(),
            Some(group) if labels_many(&group).await? => {
                if name == label_text(&group).await {
                    name.clear();
                }
                String::new()
            }
            Some(labeller) => label_text(&labeller).await,
            None => String::new(),
        };
        Ok(Names {
            name,
            label,
            is_drawn_view,
        })
    }

    /// Finds a name for an element that has none: its label, caption, description or placeholder.
    pub async fn fallback_name(
        &self,
        names: &Names,
        attributes: &HashMap<String, String>,
    ) -> Result<String> {
        let (object, role) = (self.object, self.resolved.role);
        let worth_naming = role.is_control()
            || matches!(
                role,
                Role::Image | Role::Table | Role::List | Role::Tree | Role::Canvas
            );
        if role == Role::Cell
            && self.facts.toolkit.has(Quirk::NamesAfterType)
            && let Some(labeller) = object.labeller().await?
        {
            return Ok(label_text(&labeller).await);
        }
        if !names.label.is_empty() || !worth_naming {
            return Ok(names.label.clone());
        }
        let native = !self.is_web();
        let captioned = matches!(role, Role::Button | Role::Link | Role::Option | Role::MenuItem) || role.is_checkable()
            // GTK 3 puts a tab's whole page inside it.
            || (role == Role::Tab && self.facts.toolkit.has(Quirk::CaptionsInsideTabs));
        let label = async {
            match object.labeller().await? {
                Some(labeller) if !labels_many(&labeller).await? => Ok(label_text(&labeller).await),
                _ => Ok(String::new()),
            }
        };
        let (label, caption, description, own) = try_join!(
            when(
                native && !role.is_text_field() && role != Role::Image,
                label
            ),
            when(native && captioned, caption(object)),
            object.description(),
            when(native && role.is_text_field(), object.attributes()),
        )?;
        let hint = ["placeholder-text", "placeholder"]
            .iter()
            .find_map(|key| attributes.get(*key).or(own.get(*key)));
        let found = [
            label,
            caption,
            corrections::name_from_tip(self.facts.toolkit, role, description),
            hint.cloned().unwrap_or_default(),
        ];
        match found.into_iter().find(|name| !name.trim().is_empty()) {
            Some(name) => Ok(name),
            // GTK puts a tool button's tip on the item around it.
            None if native
                && role == Role::Button
                && self.context.ancestry.parent == Role::Generic =>
            {
                match object.parent().await? {
                    Some(parent) => parent.description().await,
                    None => Ok(String::new()),
                }
            }
            None => Ok(String::new()),
        }
    }
}

/// Whether this is a group box whose title would be the name of several fields.
async fn labels_many(labeller: &Object) -> Result<bool> {
    Ok(labeller.toolkit().has(Quirk::NamesAfterGroup)
        && labeller.role().await? != Native::Label
        && labeller.child_count().await? > 1)
}

async fn label_text(labeller: &Object) -> String {
    corrections::name(
        labeller.toolkit(),
        Role::Text,
        labeller.name().await.unwrap_or_default(),
    )
}

/// Joins the shallowest visible labels inside a control, ignoring any menu or list that it opens.
async fn caption(object: &Object) -> Result<String> {
    let mut level = vec![object.clone()];
    for _ in 0..CAPTION_LEVELS {
        let mut labels = Vec::new();
        for (child, role) in parts_of(&std::mem::take(&mut level)).await? {
            match role {
                Native::Label => {
                    let (name, extents, states) =
                        try_join!(child.name(), child.extents(), child.states())?;
                    let toolkit = child.toolkit();
                    let shows = may_be_showing(toolkit, states)
                        && extents.is_some_and(|extents| !extents.is_empty());
                    labels.push((shows, corrections::name(toolkit, Role::Text, name)));
                }
                Native::Panel
                | Native::Filler
                | Native::Grouping
                | Native::Button
                | Native::ToggleButton => level.push(child),
                _ => {}
            }
        }
        labels.retain(|(_, name)| !name.trim().is_empty());
        let hidden_too = level.is_empty() && labels.iter().all(|(shows, _)| !shows);
        let labels: Vec<_> = labels
            .into_iter()
            .filter(|(shows, _)| *shows || hidden_too)
            .map(|(_, name)| name)
            .collect();
        if !labels.is_empty() || level.is_empty() {
            return Ok(labels.join(" "));
        }
    }
    Ok(String::new())
}

/// Reads the choice that a GTK 4 drop-down shows. One that is a titled row shows it in a list of
/// one item.
pub async fn shown_choice(drop_down: &Object) -> Result<String> {
    const LEVELS: usize = 3;
    let mut level = vec![drop_down.clone()];
    for _ in 0..LEVELS {
        for (part, role) in parts_of(&std::mem::take(&mut level)).await? {
            match role {
                Native::Panel => level.push(part),
                Native::List => {
                    if let Some(item) = part.child(0).await? {
                        return caption(&item).await;
                    }
                }
                _ => {}
            }
        }
    }
    caption(drop_down).await
}

/// Lists the first few children of these elements, with their roles.
async fn parts_of(parents: &[Object]) -> Result<Vec<(Object, Native)>> {
    let children = try_join_all(parents.iter().map(Object::own_children)).await?;
    let children: Vec<_> = children.into_iter().flatten().take(CAPTION_WIDTH).collect();
    let roles = try_join_all(children.iter().map(Object::role)).await?;
    Ok(children.into_iter().zip(roles).collect())
}

/// Whether a drop-down has a text field in it.
pub async fn holds_field(drop_down: &Object) -> Result<bool> {
    let boxes = drop_down.own_children().await?;
    let parts = parts_of(&boxes).await?;
    Ok(parts.iter().any(|(_, role)| *role == Native::Text))
}
