//! A look reaches all that there is, or says what it has not.

use deskhand_desktop::{Code, Outcome};
use deskhand_testkit::{assert_holds, fake::FakeApp};
use deskhand_tree::{Node, Role, States};

use crate::scene::{Scene, ms, timed};

fn start(scene: &Scene, contents: Node) -> FakeApp {
    let window = Node::new(Role::Window, "Shop").with_children([contents]);
    scene.desktop.start("shop", window)
}

fn field(name: &str, value: &str) -> Node {
    Node {
        value: value.into(),
        ..Node::new(Role::TextBox, name).with_states(States::EDITABLE)
    }
}

#[tokio::test(start_paused = true)]
async fn find_and_read_reach_the_end_of_a_long_text() {
    let scene = Scene::new();
    let text = "All is well. ".repeat(700) + "The key is under the mat.";
    let letter = field("Letter", &text).with_states(States::MULTILINE);
    start(
        &scene,
        Node::new(Role::Group, "Post").with_children([letter]),
    );
    for look in ["find '~\"key is under\"'", "read group"] {
        assert_holds(&scene.person.ok(look).await, &["under the mat"]);
    }
}

#[tokio::test(start_paused = true)]
async fn every_look_at_a_virtual_list_says_what_it_has_not_built() {
    let scene = Scene::new();
    let rows = ["Apples", "Beans"].map(|name| Node::new(Role::ListItem, name));
    let list = Node {
        more: 98,
        ..Node::new(Role::List, "Goods").with_states(States::MORE_BELOW)
    };
    start(&scene, list.with_children(rows));
    for look in ["see", "read list", "find '\"Yams\"'"] {
        assert_holds(
            &scene.person.ok(look).await,
            &["98 more items", "scroll down --target"],
        );
    }
    assert_eq!(scene.person.ok("find slider").await, "Nothing matches.");
    assert_eq!(scene.sent(), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_wait_counts_what_is_scrolled_away_but_not_what_is_hidden() {
    let scene = Scene::new();
    let page = Node {
        more: 1,
        ..Node::new(Role::Document, "Basket")
    };
    let shop = start(
        &scene,
        page.with_children([
            Node::new(Role::Button, "Pay").with_states(States::HIDDEN | States::OFFSCREEN),
            Node::new(Role::Button, "Undo").with_states(States::HIDDEN),
        ]),
    );
    let person = &scene.person;
    let (_, time) = timed(person.ok("wait '\"Pay\"'")).await;
    assert!(time < ms(100));
    person.ok("wait '\"Undo\"' --gone").await;
    for line in ["wait '\"Undo\"'", "wait '\"Pay\"' --gone"] {
        person.fails(line, Code::Timeout, Outcome::NotSent).await;
    }
    shop.state().after(ms(700), |shop| shop.remove("Pay"));
    let (_, time) = timed(person.ok("wait '\"Pay\"' --gone")).await;
    assert!(time >= ms(700));
}

/// Sets the field of a row that is named after its contents, lets the app react, and uses the ref
/// of the button beside it. Returns whether that was pressed.
async fn keeps_ref(reaction: fn(&FakeApp)) -> bool {
    let scene = Scene::new();
    let row = Node::new(Role::ListItem, "Pencil 2 $4 Add").with_children([
        Node::new(Role::Text, "Pencil"),
        field("Count", "2"),
        Node::new(Role::Text, "$4"),
        Node::new(Role::Button, "Add"),
    ]);
    let shop = start(&scene, Node::new(Role::List, "Basket").with_children([row]));
    let add = scene.person.find("button \"Add\"").await;
    scene.person.ok("set textbox 15").await;
    reaction(&shop);
    let _ = scene.person.run(&format!("click {add}")).await;
    shop.state().pressed == ["Add"]
}

#[tokio::test(start_paused = true)]
async fn a_ref_outlives_an_edit_in_its_row_but_not_a_reuse_that_follows_it() {
    let edited = |shop: &FakeApp| {
        shop.state().rename("Pencil 2 $4 Add", "Pencil 15 $30 Add");
        shop.state().rename("$4", "$30");
    };
    assert!(keeps_ref(edited).await);
    let other_goods = |shop: &FakeApp| {
        shop.state().rename("Pencil 2 $4 Add", "Eraser 15 $4 Add");
        shop.state().rename("Pencil", "Eraser");
    };
    assert!(!keeps_ref(other_goods).await);
    let other_count = |shop: &FakeApp| {
        shop.state().rename("Pencil 2 $4 Add", "Pencil 7 $4 Add");
        shop.state().set_value("Count", "7");
    };
    assert!(!keeps_ref(other_count).await);
    let other_name = |shop: &FakeApp| shop.state().rename("Pencil 2 $4 Add", "Order of Ada");
    assert!(!keeps_ref(other_name).await);
}
