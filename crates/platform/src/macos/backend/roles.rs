//! AX roles and subroles in our vocabulary.

use deskhand_tree::Role;

/// Maps a role. The subrole wins where it is more specific.
pub fn role(role: &str, subrole: &str, parent: Role) -> Role {
    use Role::*;
    match (role, subrole) {
        ("AXWindow", "AXDialog" | "AXSystemDialog") | (_, "AXApplicationDialog") => Dialog,
        ("AXWindow" | "AXDrawer", _) => Window,
        ("AXSheet" | "AXPopover", _) => Dialog,
        (_, "AXApplicationAlertDialog") => AlertDialog,
        (_, "AXApplicationAlert" | "AXNotificationCenterAlert") => Alert,
        (_, "AXApplicationStatus" | "AXApplicationLog" | "AXApplicationTimer") => Status,
        (_, "AXSearchField") | ("AXSearchField", _) => SearchBox,
        (_, "AXSwitch") | ("AXSwitch", _) => Switch,
        ("AXCheckBox", "AXToggle" | "AXToggleButton") => Button,
        (_, "AXTabButton") => Tab,
        (_, "AXTabPanel") => TabPanel,
        (_, "AXSortButton") => ColumnHeader,
        (_, "AXOutlineRow") => TreeItem,
        (_, "AXLandmarkBanner") => Banner,
        (_, "AXLandmarkComplementary") => Complementary,
        (_, "AXLandmarkContentInfo") => ContentInfo,
        (_, "AXLandmarkForm" | "AXLandmarkSearch") => Form,
        (_, "AXLandmarkMain") => Main,
        (_, "AXLandmarkNavigation") => Navigation,
        (_, "AXLandmarkRegion") => Region,
        (_, "AXDocumentArticle") => Article,
        (_, "AXUserInterfaceTooltip") | ("AXHelpTag", _) => Tooltip,
        ("AXList", "AXContentList" | "AXDescriptionList" | "AXDefinitionList") => List,
        ("AXList", _) if parent == ComboBox => ListBox,
        ("AXList" | "AXGrid" | "AXBrowser", _) => List,
        ("AXGroup", _) if parent == List => ListItem,
        ("AXGroup", "AXFieldset" | "AXApplicationGroup") => Group,
        ("AXRadioButton", _) if parent == TabList => Tab,
        ("AXStaticText" | "AXTextField", _) if parent == ListBox => Option,
        ("AXApplication", _) => Application,
        ("AXButton" | "AXMenuButton" | "AXDisclosureTriangle", _) => Button,
        ("AXColorWell" | "AXDockItem", _) => Button,
        ("AXCell", _) => Cell,
        ("AXCheckBox", _) => CheckBox,
        ("AXComboBox" | "AXPopUpButton", _) => ComboBox,
        ("AXHeading", _) => Heading,
        ("AXImage", _) => Image,
        ("AXIncrementor" | "AXStepper", _) => SpinButton,
        ("AXLayoutArea", _) => Canvas,
        ("AXLink", _) => Link,
        ("AXMenu", _) => Menu,
        ("AXMenuBar", _) => MenuBar,
        ("AXMenuBarItem" | "AXMenuItem", _) => MenuItem,
        ("AXOutline", _) => Tree,
        ("AXProgressIndicator" | "AXBusyIndicator", _) => ProgressBar,
        ("AXLevelIndicator" | "AXRelevanceIndicator", _) => ProgressBar,
        ("AXRadioButton", _) => Radio,
        ("AXRadioGroup", _) => RadioGroup,
        ("AXRow", _) => Row,
        ("AXScrollArea", _) => ScrollArea,
        ("AXScrollBar", _) => ScrollBar,
        ("AXSlider", _) => Slider,
        ("AXSplitter", _) => Separator,
        ("AXStaticText" | "AXListMarker", _) => Text,
        ("AXTabGroup", _) => TabList,
        ("AXTable", _) => Table,
        ("AXTextField" | "AXTextArea" | "AXSecureTextField", _) => TextBox,
        ("AXDateField" | "AXTimeField" | "AXDateTimeArea", _) => TextBox,
        ("AXToolbar", _) => Toolbar,
        ("AXWebArea", _) => Document,
        _ => Generic,
    }
}

/// The buttons of a title bar, by subrole. They have no name of their own.
const TITLE_BAR: [(&str, &str); 4] = [
    ("AXCloseButton", "Close window"),
    ("AXMinimizeButton", "Minimize window"),
    ("AXZoomButton", "Zoom window"),
    ("AXFullScreenButton", "Full screen"),
];

pub fn title_bar_button(subrole: &str) -> Option<&'static str> {
    let found = TITLE_BAR.iter().find(|(known, _)| *known == subrole);
    found.map(|(_, name)| *name)
}

pub fn is_title_bar_name(name: &str) -> bool {
    TITLE_BAR.iter().any(|(_, known)| *known == name)
}
