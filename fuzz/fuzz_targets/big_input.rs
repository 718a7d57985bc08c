//! No parser overflows the stack or takes quadratic time on the largest input that it can get.
//!
//! The input is five parts, separated by `|`. The second and the fourth are repeated until the text
//! has about 1 MB, which nests them around the third. libFuzzer's `-timeout` bounds the time.

#![no_main]

use deskhand_desktop::operation::parse_steps;
use deskhand_flows::{Flow, Values, placeholders};
use deskhand_tree::{Selector, keys::Chord};
use libfuzzer_sys::{Corpus, fuzz_target};

/// The limit for a request to the service, and for a flow's file.
const MAX_BYTES: usize = 1 << 20;

fuzz_target!(|input: &str| -> Corpus {
    let [head, open, middle, close, tail] = Vec::from_iter(input.split('|'))[..] else {
        return Corpus::Reject;
    };
    let times = MAX_BYTES / (open.len() + close.len()).max(1);
    let text = [
        head,
        &open.repeat(times),
        middle,
        &close.repeat(times),
        tail,
    ]
    .concat();

    let _ = text.parse::<Selector>();
    let _ = text.parse::<Chord>();
    let _ = parse_steps(&text);
    let _ = Flow::parse(&text);
    placeholders::fill(&text, |_| None);
    placeholders::insert(&text, &Values::from([("a".into(), middle.into())]));
    Corpus::Keep
});
