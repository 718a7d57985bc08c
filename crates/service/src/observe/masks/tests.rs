use deskhand_tree::{Handle, Role, outline::describe};

use super::*;

const APP: AppKey = AppKey(7);

fn field(handle: &str, name: &str, value: &str) -> Node {
    Node {
        handle: Handle::new(handle),
        value: value.into(),
        bounds: Some(Rect::new(10, 10, 200, 20)),
        ..Node::new(Role::TextBox, name)
    }
}

fn masked(handle: &str, name: &str) -> Node {
    field(handle, name, "").with_states(States::PASSWORD | States::FILLED)
}

struct Fixture(tempfile::TempDir, Masks);

impl Fixture {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let masks = Masks::new(folder.path().join("masks"));
        Self(folder, masks)
    }

    /// The lines of these elements, once they are masked.
    fn look(&mut self, nodes: impl IntoIterator<Item = Node>) -> Vec<String> {
        let mut root = Node::new(Role::Application, "").with_children(nodes);
        self.1.apply(APP, &mut root);
        root.walk().skip(1).map(describe).collect()
    }
}

#[test]
fn a_field_that_was_masked_stays_so_even_for_the_next_service() {
    let mut fixture = Fixture::new();
    fixture.look([masked("a", "Key")]);
    let uncovered = r#"textbox "Key" password filled uncovered"#;
    let echo = Node::new(Role::Text, "Yours is hunter2!");
    assert_eq!(
        fixture.look([echo, field("a", "Key", "hunter2")]),
        [r#"text "Yours is •••••••!" uncovered"#, uncovered]
    );
    assert_eq!(fixture.look([field("a", "Key", "hunt")]), [uncovered]);

    let file = fixture.0.path().join("masks");
    assert!(!fs::read_to_string(&file).unwrap().contains("hunt"));
    fixture.1 = Masks::new(file);
    assert_eq!(fixture.look([field("a", "Key", "hunter2")]), [uncovered]);
}

#[test]
fn a_plain_field_in_the_place_of_a_masked_one_is_masked() {
    let mut fixture = Fixture::new();
    fixture.look([field("a", "Key", "•••••••")]);
    assert_eq!(
        fixture.look([field("b", "Key", "hunter2"), field("c", "Town", "Bath")]),
        [
            r#"textbox "Key" password filled uncovered"#,
            r#"textbox "Town" = "Bath""#
        ]
    );
}

#[test]
fn a_field_is_plain_again_once_it_is_emptied_and_put_to_another_use() {
    let mut fixture = Fixture::new();
    fixture.look([masked("a", "Key"), field("b", "Search", "4242424242424242")]);
    assert_eq!(
        fixture.look([field("b", "Search", "424242424242424")]),
        [r#"textbox "Search" password filled uncovered"#]
    );
    fixture.look([field("a", "Town", ""), field("b", "Search", "")]);
    assert_eq!(
        fixture.look([field("a", "Town", "Bath"), field("b", "Search", "tea")]),
        [r#"textbox "Town" = "Bath""#, r#"textbox "Search" = "tea""#]
    );
}

#[test]
fn codes_are_known_by_their_label_or_by_the_text_before_their_boxes() {
    let digit = |handle: &str, value| Node {
        bounds: Some(Rect::new(30 * i32::from(handle.as_bytes()[0]), 0, 20, 20)),
        ..field(handle, "", value)
    };
    let lines = Fixture::new().look([
        Node::new(Role::Cell, "CVC 737").with_children([field("a", "CVC", "737")]),
        Node::new(Role::Heading, "Verification code"),
        Node::new(Role::Text, "Look in your inbox"),
        digit("b", "4"),
        digit("c", "9"),
        Node::new(Role::Button, "Verify"),
        digit("d", "2"),
    ]);
    let digit = "textbox password filled uncovered";
    assert_eq!(lines[0], r#"cell "CVC •••""#);
    assert_eq!(lines[1], r#"textbox "CVC" password filled uncovered"#);
    assert_eq!(
        [&lines[4], &lines[5], &lines[7]],
        [digit, digit, r#"textbox = "2""#]
    );
}

#[test]
fn a_code_beside_a_card_number_is_its_security_code() {
    let lines = Fixture::new().look([
        field("a", "Number", "4242 4242 4242 4242"),
        field("b", "Amount", "250"),
        field("c", "Code", "737"),
    ]);
    assert_eq!(lines[1], r#"textbox "Amount" = "250""#);
    assert_eq!(lines[2], r#"textbox "Code" password filled uncovered"#);
}

#[test]
fn a_short_password_is_masked_where_it_stands_alone() {
    let mut masks = Fixture::new().1;
    masks.keep_password(APP, "4938");
    let mut text = "PIN 4938, order 149382".to_owned();
    masks.passwords(APP).blot_out(&mut text);
    assert_eq!(text, "PIN ••••, order 149382");
}

#[test]
fn nothing_that_is_typed_later_uncovers_a_stored_secret() {
    let mut masks = Fixture::new().1;
    masks.keep_secret("correct-horse");
    (0..100).for_each(|guess| masks.keep_password(APP, &format!("guess {guess}")));
    masks.keep_password(APP, "correct");
    let mut text = "Yours is correct-horse".to_owned();
    masks.passwords(APP).blot_out(&mut text);
    assert_eq!(text, "Yours is •••••••••••••");
}

fn text(handle: &str, words: &str, x: i32) -> Node {
    Node {
        handle: Handle::new(handle),
        bounds: Some(Rect::new(x, 10, 90, 20)),
        ..Node::new(Role::Text, words)
    }
}

#[test]
fn text_that_shows_what_bullets_hid_is_masked() {
    let key = || Node {
        length: Some(7),
        ..masked("a", "Key")
    };
    let mut fixture = Fixture::new();
    fixture.look([key()]);
    let lines = fixture.look([key(), text("b", "hunter2", 300), text("c", "Average", 400)]);
    assert_eq!(
        lines[1..],
        [r#"text "•••••••" uncovered"#, r#"text "Average""#]
    );

    let mut fixture = Fixture::new();
    fixture.look([text("a", "API key: ••••••", 10)]);
    assert_eq!(
        fixture.look([text("a", "API key: sk-1x9", 10)]),
        [r#"text "API key: ••••••" uncovered"#]
    );
}

#[test]
fn the_page_that_follows_a_login_is_not_taken_for_its_password() {
    let mut fixture = Fixture::new();
    fixture.look([text("a", "Your key: ••••••", 10)]);
    assert_eq!(
        fixture.look([text("b", "Order A-1093", 10)]),
        [r#"text "Order A-1093""#]
    );
}

#[test]
fn a_card_number_in_four_boxes_is_masked_and_other_numbers_are_not() {
    let boxes = |last| {
        let parts = [("a", "4111"), ("b", "1111"), ("c", "1111"), ("d", last)];
        Fixture::new().look(parts.map(|(handle, digits)| field(handle, "", digits)))
    };
    assert_eq!(boxes("1111"), ["textbox password filled uncovered"; 4]);
    assert_eq!(boxes("1112")[0], r#"textbox = "4111""#);
}

#[test]
fn six_digits_in_a_field_that_is_only_called_code_are_a_one_time_code() {
    let line = |name, value| Fixture::new().look([field("a", name, value)]).remove(0);
    assert!(line("Enter code", "493817").contains("password"));
    assert!(line("Code", "SPRING").contains("SPRING"));
    assert!(line("Product code", "493817").contains("493817"));
}
