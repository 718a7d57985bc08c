//! Selecting text, and reading its selection and formatting.

use deskhand_tree::format::Format;

use crate::{
    fake::{widget::*, *},
    *,
};

#[test]
fn a_selection_and_its_formatting_are_counted_in_characters() {
    let mac = Mac::new();
    let font = |name: &str| {
        let parts = vec![
            ("AXFontName", name.into()),
            ("AXFontSize", Attribute::Number(12.0)),
        ];
        ("AXFont", Attribute::Dictionary(parts))
    };
    let runs = Attribute::Runs(vec![
        ("💾 a ", vec![font("Times")]),
        (
            "bold",
            vec![font("Times-Bold"), ("AXUnderline", Attribute::Number(1.0))],
        ),
        (" word", vec![font("Times")]),
    ]);
    let body = (field("Body", "💾 a bold word").with("AXRole", "AXTextArea"))
        .with("AXAttributedStringForRange", runs);
    let parts = [window("Letter", [body, password("PIN", "hunter2")])];
    let pid = mac.state().start("org.example.Writer", parts);
    let (body, accessibility) = (mac.handle(pid, "Body"), &mac.backend.accessibility);

    mac.perform(&body, Action::SelectText(4..8)).unwrap();
    let selection = mac
        .wait(accessibility.text_selection(&body, &deadline()))
        .unwrap();
    assert_eq!(
        [selection.before, selection.text, selection.after],
        ["💾 a ", "bold", " word"]
    );
    let formats = Vec::from_iter(selection.formats.iter().map(Format::to_string));
    assert_eq!(formats, ["bold underline 12pt"]);

    let runs = mac
        .wait(accessibility.formats(&body, 1..99, &deadline()))
        .unwrap();
    let ranges = Vec::from_iter(runs.into_iter().map(|run| run.range));
    assert_eq!(ranges, [1..4, 4..8, 8..13]);

    let pin = mac.wait(accessibility.text_selection(&mac.handle(pid, "PIN"), &deadline()));
    assert_eq!(pin.unwrap_err().kind, ErrorKind::Unsupported);
}
