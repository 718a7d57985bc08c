//! Tool schemas, with nothing in them that a model does not need, and the arguments that fit them.

use deskhand_desktop::{Error, Result};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// serde's error repeats the wrong argument, which may be huge.
const MAX_CAUSE_CHARS: usize = 1000;

pub(crate) fn parse<T: DeserializeOwned>(tool: &str, arguments: Map<String, Value>) -> Result<T> {
    serde_json::from_value(arguments.into()).map_err(|error| {
        let cause: String = error.to_string().chars().take(MAX_CAUSE_CHARS).collect();
        Error::invalid(format!("the arguments do not fit {tool}: {cause}"))
    })
}

/// Returns the JSON schema of `T`, with no references, nulls or number formats.
pub(crate) fn of<T: JsonSchema>() -> Map<String, Value> {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value();
    trim(&mut schema);
    match schema {
        Value::Object(schema) => schema,
        _ => Map::new(),
    }
}

fn trim(schema: &mut Value) {
    let Value::Object(keywords) = schema else {
        return;
    };
    keywords.retain(|key, _| {
        ![
            "title",
            "format",
            "minimum",
            "default",
            "additionalProperties",
        ]
        .contains(&&**key)
    });
    for (keyword, value) in keywords {
        match (keyword.as_str(), &mut *value) {
            ("type", Value::Array(types)) => *value = types.first().cloned().unwrap_or_default(),
            ("enum", Value::Array(choices)) => choices.retain(|choice| !choice.is_null()),
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(trim),
            ("oneOf", Value::Array(variants)) => variants.iter_mut().for_each(trim),
            ("items", items) => trim(items),
            _ => {}
        }
    }
}
