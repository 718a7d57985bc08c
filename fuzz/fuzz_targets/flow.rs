//! A flow that parses is written and read back unchanged, and each of its steps prints as one line.

#![no_main]

use deskhand_flows::{Entry, Flow, Values};

fn without_line_numbers(mut flow: Flow) -> Flow {
    flow.steps.iter_mut().for_each(|entry| match entry {
        Entry::Step(step) => step.line = 0,
        Entry::Call(call) => call.line = 0,
    });
    flow
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(flow) = Flow::parse(text).map(without_line_numbers) else {
        return;
    };
    let written = flow.to_toml();
    let read = Flow::parse(&written).map(without_line_numbers);
    assert_eq!(read.as_ref(), Ok(&flow), "{written}");

    let names = flow.parameters.keys().cloned();
    let values = Values::from_iter(names.map(|name| (name, "\"'\\\n${x}".into())));
    for entry in &flow.steps {
        let filled = entry.step().map(|step| step.filled(&values).into());
        let line = filled.as_ref().unwrap_or(entry).to_string();
        assert!(!line.contains(char::is_control), "{line:?}");
    }
});
