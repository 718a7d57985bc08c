//! Apps in the shapes that macOS's toolkits give them.

use std::time::Duration;

use super::{
    Mac,
    ax::AXError,
    widget::*,
    world::{Engine, NO_ANSWER, State},
};

impl Mac {
    pub fn start(&self, parts: impl IntoIterator<Item = Widget>) -> u32 {
        self.state()
            .start("com.example.Notes", [window("Notes", parts)])
    }

    /// Titles on its controls, labels beside its fields, ids from a nib, and a long menu bar.
    pub fn appkit(&self) -> u32 {
        let save = menu_item("Save As…")
            .with("AXMenuItemCmdChar", "S")
            .with("AXMenuItemCmdModifiers", 1.0);
        let wrap = menu_item("Wrap").with("AXMenuItemMarkChar", "✓");
        let recent = (0..300).map(|number| menu_item(&format!("Recent {number}")));
        let sizes = menu(["A4", "Letter"].map(menu_item));
        let slider = Widget::new("AXSlider")
            .with("AXTitle", "Zoom")
            .with("AXValue", 0.5);
        let parts = [
            Widget::new("AXToolbar").holding(
                (0..30).map(|n| button(&format!("Tool {n}")).at(110 + 20 * n, 70, 20, 20)),
            ),
            label("Author:"),
            field("", "Ada").with("AXIdentifier", "_NS:34"),
            field("Title", "Engines").with("AXIdentifier", "title-field"),
            password("PIN", "hunter2"),
            button("Print").with("AXEnabled", false),
            button("Bold")
                .with("AXRole", "AXCheckBox")
                .with("AXValue", 1.0),
            button("Paper")
                .with("AXRole", "AXPopUpButton")
                .with("AXValue", "A4")
                .holding([sizes]),
            slider
                .with("AXMinValue", 0.0)
                .with("AXMaxValue", 2.0)
                .settable(&["AXValue"]),
            scroll_area(
                100,
                table("Files", (0..40).map(|n| row(&format!("file {n}")))),
            ),
            button("Save"),
        ];
        let mut state = self.state();
        let bar = menu_bar("File", [save, wrap].into_iter().chain(recent));
        let pid = state.start("com.apple.TextEdit", [window("Draft", parts), bar]);
        let [author, label, save, window] =
            ["Ada", "Author:", "Save", "Draft"].map(|name| state.find(name));
        state.change(author, "AXTitleUIElement", Attribute::Element(label));
        state.change(window, "AXDefaultButton", Attribute::Element(save));
        pid
    }

    /// Groups in groups, names in descriptions, and a list that the hit test does not enter.
    pub fn catalyst(&self) -> u32 {
        let chat = |n| button("").with("AXDescription", &*format!("Chat {n}"));
        let list = group((0..25).map(chat)).with("AXDescription", "Conversations");
        let compose = button("").with("AXDescription", "Compose\nmessage");
        let compose = compose.acting(&["Name:Pin\nTarget:0x0\nSelector:(null)"]);
        let message = field("Message", "").quirk(Quirk::IgnoresWrites);
        let content = group([group([group([
            list.quirk(Quirk::StopsHitTest),
            compose,
            message,
        ])])]);
        let content = content.with("AXSubrole", "iOSContentGroup");
        self.state()
            .start("com.apple.MobileSMS", [window("Messages", [content])])
    }

    pub fn electron(&self) -> u32 {
        self.web_app(
            "Electron",
            "AXManualAccessibility",
            300,
            AXError::AttributeUnsupported,
        )
    }

    pub fn chrome(&self) -> u32 {
        self.web_app(
            "Google Chrome",
            "AXEnhancedUserInterface",
            2000,
            AXError::NotImplemented,
        )
    }

    fn web_app(&self, framework: &str, switch: &'static str, delay: u64, reply: AXError) -> u32 {
        let bundle = self.folder.path().join(format!("{framework}.app"));
        std::fs::create_dir_all(bundle.join(format!(
            "Contents/Frameworks/{framework} Framework.framework"
        )))
        .unwrap();
        let send = button("Send").with("AXDOMIdentifier", "send");
        let search = field("Search", "").with("AXDOMIdentifier", ":r5:");
        // A dialog in a wrapper that has no height.
        let dialog = group([button("Accept").at(400, 300, 80, 20)]).at(100, 50, 800, 0);
        let lines = (0..25).map(|n| label(&format!("line {n}")));
        let page = (0..30).fold(group([send, search, dialog]).holding(lines), |inner, _| {
            group([inner])
        });
        let page = scroll_area(
            650,
            Widget::new("AXWebArea")
                .with("AXTitle", "Page")
                .holding([page]),
        );
        let mut state = self.state();
        let pid = state.start("com.example.Web", [window("Web", [group([page])])]);
        let delay = Duration::from_millis(delay);
        state.app(pid).process.bundle = Some(bundle);
        state.app(pid).engine = Some(Engine {
            switch,
            delay,
            reply,
            ready: None,
        });
        pid
    }

    /// The twin of the testkit's GTK app.
    pub fn inbox(&self) -> u32 {
        fn pressed(state: &mut State, id: Id) -> Result<(), AXError> {
            let name = state.widgets[id].name().to_owned();
            let status = state
                .widgets
                .iter()
                .position(|widget| widget.text("AXIdentifier") == "status");
            state.change(status.unwrap(), "AXValue", &*format!("Last: {name}"));
            match &*name {
                "Fetch" => state.app(state.widgets[id].pid).error = Some(NO_ANSWER),
                "Leave" => {
                    let answers = ["No", "Yes"].map(|answer| {
                        button(answer).on_press(|state, id| {
                            state.destroy(state.widgets[id].parent.unwrap());
                            Ok(())
                        })
                    });
                    let sheet = Widget::new("AXSheet")
                        .with("AXTitle", "Confirm")
                        .at(450, 80, 350, 100);
                    state.add(
                        state.find("Inbox"),
                        sheet
                            .holding([label("Delete this draft?")])
                            .holding(answers),
                    );
                }
                _ => return Ok(()),
            }
            Err(NO_ANSWER)
        }
        let names = [
            "Open Ada",
            "Open Grace",
            "Reply",
            "Reply",
            "Archive",
            "Star",
            "Fetch",
            "Leave",
        ];
        let buttons = names.map(|name| {
            button(name)
                .with("AXEnabled", name != "Archive")
                .on_press(pressed)
        });
        let parts = [
            label("Three messages").with("AXIdentifier", "note"),
            field("Subject", ""),
            password("PIN", ""),
            group(buttons),
            label("Ready").with("AXIdentifier", "status"),
        ];
        let mut state = self.state();
        let bar = menu_bar("Message", [menu_item("Flag").on_press(pressed)]);
        let pid = state.start("com.example.inbox", [window("Inbox", parts), bar]);
        let subject = state.find("Subject");
        state.focus(subject);
        pid
    }
}
