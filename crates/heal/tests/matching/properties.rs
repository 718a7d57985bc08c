//! What holds for any two trees, however odd.

use std::collections::HashSet;

use deskhand_heal::{Caution, Element, Verdict, heal};
use deskhand_tree::{Rect, Role};
use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};

use crate::redaction::{restored, stored};

fn tree() -> impl Strategy<Value = Element> {
    let names = &["", "", " ", "OK", "Save", "Save all", "Row 1", "…", "保存"][..];
    let sides = select(&[i32::MIN, -5, 0, 20, 100, i32::MAX][..]);
    let bounds = proptest::option::of(proptest::array::uniform4(sides));
    let leaf = (
        select(Role::ALL),
        select(names),
        select(&["", "a", "b1"][..]),
        bounds,
    );
    let leaf = leaf.prop_map(|(role, name, id, bounds)| Element {
        id: id.into(),
        bounds: bounds.map(|[x, y, width, height]| Rect::new(x, y, width, height)),
        ..Element::new(role, name)
    });
    leaf.clone().prop_recursive(4, 60, 6, move |inner| {
        let children = proptest::collection::vec(inner, 0..6);
        (leaf.clone(), children).prop_map(|(parent, children)| parent.with_children(children))
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(400)
    })]

    #[test]
    fn each_new_element_is_given_to_at_most_one_old(old in tree(), new in tree()) {
        let findings = Vec::from_iter(heal(&old, &new, Caution::Balanced).findings());
        prop_assert_eq!(findings.len(), old.walk().count());
        let mut taken = HashSet::new();
        for finding in findings {
            prop_assert_eq!(finding.new.is_none(), finding.verdict == Verdict::Gone);
            prop_assert!(finding.new.is_none_or(|path| new.at(&path).is_some() && taken.insert(path)));
        }
    }

    #[test]
    fn an_unchanged_target_is_found_from_what_is_stored(tree in tree(), pick in any::<Index>()) {
        let all = Vec::from_iter(heal(&tree, &tree, Caution::Strict).findings());
        let target = &pick.get(&all).old;
        let [old, new] = restored(&stored(&tree, target, &[]), &tree);
        let finding = heal(&old, &new, Caution::Strict).find(target).unwrap();
        prop_assert!(finding.verdict.is_found(), "{:?}", finding);
        prop_assert_eq!(finding.new.as_ref(), Some(target));
    }

    #[test]
    fn an_unchanged_tree_is_the_same_throughout(tree in tree()) {
        for finding in heal(&tree, &tree, Caution::Strict).findings() {
            prop_assert_eq!(finding.verdict, Verdict::Same, "{:?}", finding);
            prop_assert_eq!(finding.new, Some(finding.old));
        }
    }
}
