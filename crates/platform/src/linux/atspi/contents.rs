//! Reads what an element holds: its text, number or choice.

use atspi_common::Role as Native;
use atspi_common::State;
use deskhand_tree::{MAX_VALUE_CHARS, Node, Range, Role, States};

use super::{
    corrections,
    element::{Child, Element, drop_down},
    list_search,
    mapping::{self, EMBEDDED},
    naming::{holds_field, shown_choice},
    object::{ACTION, Part, SELECTION, TEXT, VALUE, optional, or_default},
    text,
    tool_buttons::{has_stale_focus, is_tool_button},
};
use crate::{Result, linux::quirks::Quirk};

impl Element<'_> {
    pub async fn read_contents(&self, node: &mut Node, children: &mut Vec<Child>) -> Result<()> {
        let web = self.is_web();
        // Each future is boxed, to keep this one small for the many elements that have no contents.
        match self.resolved.role {
            Role::TextBox | Role::Terminal => Box::pin(self.read_text(node)).await,
            Role::Slider | Role::ProgressBar | Role::SpinButton => {
                Box::pin(self.read_number(node)).await
            }
            // In a whole tree, its number would only add noise to each scroll.
            Role::ScrollBar if self.options.itself => Box::pin(self.read_number(node)).await,
            Role::ComboBox => Box::pin(self.read_choice(node)).await,
            _ if !web && node.is(States::FOCUSED) && is_tool_button(self.facts.native) => {
                let is_stale = Box::pin(has_stale_focus(self.object)).await?;
                node.states.set(States::FOCUSED, !is_stale);
                Ok(())
            }
            Role::Paragraph | Role::Heading if !web => Box::pin(self.read_paragraph(node)).await,
            Role::Text | Role::Cell | Role::Status | Role::ListItem
                if !web && node.name.is_empty() && children.is_empty() =>
            {
                Box::pin(self.read_unnamed(node)).await
            }
            _ if web && !self.facts.toolkit.has(Quirk::TextObjects) => {
                Box::pin(self.read_runs(node, children)).await
            }
            _ => Ok(()),
        }
    }

    async fn read_paragraph(&self, node: &mut Node) -> Result<()> {
        if node.is(States::FOCUSED) && self.facts.toolkit.has(Quirk::ParagraphsKeepFocus) {
            let caret: i32 = or_default(self.object.property(TEXT, "CaretOffset").await)?;
            node.states.set(States::FOCUSED, caret >= 0);
        }
        self.read_text(node).await
    }

    async fn read_text(&self, node: &mut Node) -> Result<()> {
        if node.is(States::PASSWORD) {
            let length = or_default(self.object.character_count().await)?;
            let is_filled = length > 0;
            node.length = is_filled.then_some(length);
            let is_plain = is_filled && text::is_drawn_plain(self.object).await?;
            node.states.set(States::FILLED, is_filled);
            node.states.set(States::UNCOVERED, is_plain);
            return Ok(());
        }
        let (text, total) = or_default(text::page(self.object, 0, MAX_VALUE_CHARS).await)?;
        if text::may_be_masked(self.facts.toolkit, self.facts.states)
            && text::is_drawn_masked(self.object, &text).await?
        {
            node.states |= States::PASSWORD;
        }
        // Firefox reports a rich text editor as single-line unless the page says otherwise.
        if self.is_web() && text.trim_end().contains('\n') {
            node.states |= States::MULTILINE;
        }
        node.set_value(&text);
        if total > MAX_VALUE_CHARS && !node.is(States::PASSWORD) {
            node.length = Some(total);
        }
        Ok(())
    }

    async fn read_unnamed(&self, node: &mut Node) -> Result<()> {
        let interfaces = self.object.interfaces().await?;
        if interfaces.has(TEXT) {
            node.name = mapping::plain(&or_default(self.object.text(0, MAX_VALUE_CHARS).await)?.0);
        } else if node.role == Role::Cell
            && interfaces.has(ACTION)
            && self.facts.toolkit.has(Quirk::TogglesCells)
            && mapping::action_index(&self.object.action_names().await?, &["toggle"]).is_some()
        {
            node.role = Role::CheckBox;
        }
        Ok(())
    }

    async fn read_number(&self, node: &mut Node) -> Result<()> {
        let interfaces = self.object.interfaces().await?;
        if interfaces.has(VALUE)
            && let Some((value, min, max)) = optional(self.object.numbers().await)?
        {
            // Browsers store an `f32`, whose rounding error would show if it were printed as an
            // `f64`.
            node.value = if value.fract() == 0.0 {
                value.to_string()
            } else {
                (value as f32).to_string()
            };
            node.range = (min < max && (max - min).is_finite()).then_some(Range { min, max });
        }
        if self.resolved.role == Role::SpinButton && interfaces.has(TEXT) {
            let (text, _) = or_default(self.object.text(0, MAX_VALUE_CHARS).await)?;
            if !text.contains(EMBEDDED) && (!text.is_empty() || node.is(States::EDITABLE)) {
                node.set_value(&text);
            }
        }
        if let Some(field) = text::inner_field(self.object).await?
            && field.states().await?.has(State::Focused)
        {
            node.states |= States::FOCUSED;
        }
        Ok(())
    }

    async fn read_choice(&self, node: &mut Node) -> Result<()> {
        let (object, web) = (self.object, self.is_web());
        let has_text = object.interfaces().await?.has(TEXT);
        if node.is(States::EDITABLE) && has_text {
            return self.read_text(node).await;
        }
        let list = if web {
            object.child(0).await?
        } else {
            Some(object.clone())
        };
        let toolkit = self.facts.toolkit;
        let mut chosen = None;
        let mut holds_options = false;
        if let Some(list) = list
            && list.interfaces().await?.has(SELECTION)
        {
            holds_options = web && list.role().await? == Native::Menu;
            let is_named = holds_options
                && toolkit.has(Quirk::ChoiceInListName)
                && !list.name().await?.is_empty();
            chosen = match toolkit.has(Quirk::CrashesOnSelectedChild) {
                _ if is_named => Some(list.clone()),
                true => list_search::selected_item(&list).await?,
                false => list.related(SELECTION, "GetSelectedChild", &0).await?,
            };
            if chosen.is_none() && holds_options && toolkit.has(Quirk::StaleOptions) {
                chosen = drop_down::option_by_place(object, &list).await?;
            }
        }
        match chosen {
            _ if toolkit.has(Quirk::ChoiceOnlyInCaption) => {
                node.set_value(&shown_choice(object).await?);
                // The older combo box draws its choice, unless it has a field for it.
                let is_drawn = node.value.is_empty() && !holds_field(object).await?;
                node.states.set(States::UNKNOWN_VALUE, is_drawn);
            }
            // GTK 3 gives the submenu that holds the choice, and names the box after the choice.
            Some(menu) if !web && menu.role().await? == Native::Menu => {
                node.set_value(&object.name().await?);
            }
            Some(option) => node.set_value(&option.name().await?),
            None if toolkit.has(Quirk::ChoiceInName) => node.set_value(&object.name().await?),
            None if has_text && !holds_options => self.read_text(node).await?,
            None => {}
        }
        // Qt and GTK 3 name a combo box after its choice.
        if !web && node.name == node.value {
            node.name = if node.label.is_empty() {
                corrections::name_from_tip(toolkit, node.role, object.description().await?)
            } else {
                node.label.clone()
            };
        }
        Ok(())
    }

    /// Adds a text node for each run of text between an element's children.
    async fn read_runs(&self, node: &mut Node, children: &mut Vec<Child>) -> Result<()> {
        use Role::*;
        let role = self.resolved.role;
        let structure = matches!(
            role,
            Window | Image | Table | Row | List | Toolbar | MenuBar | Menu | TabList | Separator
        );
        if structure
            || (role.is_control() && !node.name.is_empty())
            || !self.object.interfaces().await?.has(TEXT)
        {
            return Ok(());
        }
        let (text, total) =
            or_default(self.object.text(0, MAX_VALUE_CHARS + children.len()).await)?;
        if mapping::plain(&text).trim() == node.name.trim() {
            return Ok(());
        }
        if total > MAX_VALUE_CHARS + children.len() {
            node.length = Some(total);
        }
        let mut elements = std::mem::take(children).into_iter();
        for (index, run) in text.split(EMBEDDED).enumerate() {
            if !run.trim().is_empty() {
                let mut text = Node::new(Text, mapping::plain(run));
                text.handle = self.object.handle(Part::Run(index));
                text.bounds = node.bounds;
                text.states |= self.resolved.visibility();
                children.push(Child::Read(Box::new(text)));
            }
            children.extend(elements.next());
        }
        children.extend(elements);
        Ok(())
    }
}
