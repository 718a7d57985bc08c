//! One element of a stand-in app, and short ways to describe one.

use std::{collections::BTreeMap, sync::Arc};

use deskhand_tree::Rect;

use super::{
    ax::AXError,
    world::{Answer, State},
};

/// A widget's place in its world's list. For a window it is also the window server's number.
pub type Id = usize;

#[derive(Clone, Debug, PartialEq)]
pub enum Attribute {
    Null,
    Error(AXError),
    Text(String),
    /// A string that need not be valid UTF-16.
    Units(Vec<u16>),
    Styled(&'static str),
    /// An attributed string, as runs of text with their attributes.
    Runs(Vec<(&'static str, Vec<(&'static str, Attribute)>)>),
    Dictionary(Vec<(&'static str, Attribute)>),
    Url(&'static str),
    Number(f64),
    Flag(bool),
    Point(i32, i32),
    Size(i32, i32),
    /// A start and a length, in UTF-16 units.
    Range(usize, usize),
    Element(Id),
    List(Vec<Attribute>),
}

impl From<&str> for Attribute {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<f64> for Attribute {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for Attribute {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Quirk {
    /// A write succeeds and does nothing.
    IgnoresWrites,
    /// One attribute throws, which fails every batch.
    FailsBatches,
    /// The app's hit test does not look inside it.
    StopsHitTest,
    /// A window that clicks pass through.
    Clear,
}

type Handler = Arc<dyn Fn(&mut State, Id) -> Answer<()> + Send + Sync>;

#[derive(Clone, Default)]
pub struct Widget {
    pub pid: u32,
    pub parent: Option<Id>,
    pub children: Vec<Id>,
    pub destroyed: bool,
    pub bounds: Option<Rect>,
    /// The height of a scroll area, which its contents may pass.
    pub viewport: Option<i32>,
    pub layer: i32,
    /// These come before the attributes that the world works out.
    pub attributes: BTreeMap<String, Attribute>,
    pub settable: Vec<&'static str>,
    pub actions: Vec<&'static str>,
    pub quirk: Option<Quirk>,
    pub handler: Option<Handler>,
    /// The children that it will have once it is added to a world.
    pub parts: Vec<Widget>,
}

impl Widget {
    pub fn new(role: &str) -> Self {
        Self::default().with("AXRole", role)
    }

    pub fn with(mut self, name: &str, value: impl Into<Attribute>) -> Self {
        self.attributes.insert(name.to_owned(), value.into());
        self
    }

    pub fn holding(mut self, parts: impl IntoIterator<Item = Widget>) -> Self {
        self.parts.extend(parts);
        self
    }

    pub fn at(self, x: i32, y: i32, width: i32, height: i32) -> Self {
        let bounds = Some(Rect::new(x, y, width, height));
        Self { bounds, ..self }
    }

    pub fn settable(mut self, names: &[&'static str]) -> Self {
        self.settable.extend(names);
        self
    }

    pub fn acting(mut self, actions: &[&'static str]) -> Self {
        self.actions.extend(actions);
        self
    }

    pub fn quirk(self, quirk: Quirk) -> Self {
        Self {
            quirk: Some(quirk),
            ..self
        }
    }

    pub fn on_press(
        self,
        handler: impl Fn(&mut State, Id) -> Answer<()> + Send + Sync + 'static,
    ) -> Self {
        Self {
            handler: Some(Arc::new(handler)),
            ..self
        }
    }

    pub fn text(&self, name: &str) -> &str {
        match self.attributes.get(name) {
            Some(Attribute::Text(text)) => text,
            _ => "",
        }
    }

    pub fn is(&self, flag: &str) -> bool {
        self.attributes.get(flag) == Some(&true.into())
    }

    pub fn role(&self) -> &str {
        self.text("AXRole")
    }

    pub fn name(&self) -> &str {
        let mut texts = ["AXTitle", "AXDescription", "AXValue"]
            .map(|name| self.text(name))
            .into_iter();
        texts.find(|text| !text.is_empty()).unwrap_or_default()
    }
}

pub fn window(title: &str, parts: impl IntoIterator<Item = Widget>) -> Widget {
    let close = Widget::new("AXButton")
        .with("AXSubrole", "AXCloseButton")
        .acting(&["AXPress"]);
    let close = close.on_press(|state, id| {
        state.destroy(state.widgets[id].parent.unwrap());
        Ok(())
    });
    (Widget::new("AXWindow").with("AXSubrole", "AXStandardWindow"))
        .with("AXTitle", title)
        .with("AXMinimized", false)
        .at(100, 50, 800, 700)
        .settable(&["AXPosition", "AXSize", "AXMinimized", "AXMain"])
        .acting(&["AXRaise"])
        .holding([close])
        .holding(parts)
}

pub fn group(parts: impl IntoIterator<Item = Widget>) -> Widget {
    Widget::new("AXGroup").holding(parts)
}

pub fn label(text: &str) -> Widget {
    Widget::new("AXStaticText").with("AXValue", text)
}

pub fn button(title: &str) -> Widget {
    Widget::new("AXButton")
        .with("AXTitle", title)
        .with("AXEnabled", true)
        .acting(&["AXPress"])
}

pub fn field(name: &str, text: &str) -> Widget {
    (Widget::new("AXTextField")
        .with("AXDescription", name)
        .with("AXValue", text))
    .with("AXSelectedTextRange", Attribute::Range(0, 0))
    .settable(&[
        "AXValue",
        "AXFocused",
        "AXSelectedText",
        "AXSelectedTextRange",
    ])
}

/// Builds a password field. Unlike a real one it reveals its text, so that tests can catch a leak.
pub fn password(name: &str, text: &str) -> Widget {
    field(name, text).with("AXSubrole", "AXSecureTextField")
}

pub fn scroll_area(height: i32, contents: Widget) -> Widget {
    let bar = Widget::new("AXScrollBar")
        .with("AXValue", 0.0)
        .settable(&["AXValue"])
        .at(0, 0, 0, 0);
    Widget {
        viewport: Some(height),
        ..Widget::new("AXScrollArea").holding([contents, bar])
    }
}

/// Like Finder's, it lists AXPress and fails it.
pub fn row(text: &str) -> Widget {
    let cell = Widget::new("AXCell").holding([label(text)]);
    let row = Widget::new("AXRow")
        .with("AXSelected", false)
        .settable(&["AXSelected"]);
    row.acting(&["AXPress"])
        .on_press(|_, _| Err(AXError::Failure))
        .holding([cell])
}

pub fn table(name: &str, rows: impl IntoIterator<Item = Widget>) -> Widget {
    let table = Widget::new("AXTable")
        .with("AXDescription", name)
        .settable(&["AXSelectedRows"]);
    table
        .holding(rows)
        .holding([Widget::new("AXColumn").at(0, 0, 0, 0)])
}

pub fn menu_item(title: &str) -> Widget {
    button(title).with("AXRole", "AXMenuItem").at(0, 0, 0, 0)
}

/// A closed menu has no size.
pub fn menu(items: impl IntoIterator<Item = Widget>) -> Widget {
    Widget::new("AXMenu").at(0, 0, 0, 0).holding(items)
}

pub fn menu_bar(title: &str, items: impl IntoIterator<Item = Widget>) -> Widget {
    let top = button(title)
        .with("AXRole", "AXMenuBarItem")
        .holding([menu(items)])
        .at(40, 0, 60, 24);
    Widget::new("AXMenuBar").at(0, 0, 1440, 24).holding([top])
}
