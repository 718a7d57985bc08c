//! The models that a session offers.

use serde_json::Value;

use deskhand_chat::Named;

#[derive(Default)]
pub(super) struct Models {
    /// The id of the configuration option that picks one. Older agents have a method for it.
    pub option: Option<String>,
    pub all: Vec<Named>,
    pub default: Option<String>,
    pub current: Option<String>,
}

impl Models {
    pub fn of(session: &Value) -> Self {
        fn list(value: &Value) -> impl Iterator<Item = &Value> {
            value.as_array().into_iter().flatten()
        }
        let string = |value: &Value| value.as_str().map(String::from);
        let option = list(&session["configOptions"]).find(|option| option["category"] == "model");
        let older = &session["models"];
        let (current, choices, id) = match option {
            Some(option) => (&option["currentValue"], &option["options"], "value"),
            None => (
                &older["currentModelId"],
                &older["availableModels"],
                "modelId",
            ),
        };
        // A choice is a model or a group of them.
        let choices = list(choices).flat_map(|it| std::iter::once(it).chain(list(&it["options"])));
        let all = choices.filter_map(|choice| {
            let (id, label) = (string(&choice[id])?, string(&choice["name"])?);
            Some(Named { id, label })
        });
        Self {
            option: option.and_then(|option| string(&option["id"])),
            all: all.take(500).collect(),
            default: string(current),
            current: string(current),
        }
    }
}
