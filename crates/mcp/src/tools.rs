//! deskhand's own tools: one for each operation.

use std::{io::Cursor, path::Path, sync::Arc};

use deskhand_chat::CallReport;
use deskhand_desktop::{Client, Error, Operation, Reply, Result, reply::MAX_REPLY_BYTES, stopped};
use image::{GenericImageView, ImageFormat, ImageResult, imageops::FilterType};
use serde_json::{Map, Value, json};
use tokio_util::sync::CancellationToken;

use crate::{Dialect, Host, ToolOutput, ToolSpec, flows, host, schema};

/// Models scale anything larger down themselves, which would spoil the stated scale.
const MAX_IMAGE_SIDE: f64 = 1568.0;
const MAX_IMAGE_PIXELS: f64 = 1_150_000.0;
const READ_ONLY_TOOLS: [&str; 5] = ["apps", "see", "find", "read", "wait"];

#[derive(Clone)]
pub struct Tools {
    desktop: Client,
    host: Option<Arc<Host>>,
}

impl Tools {
    /// With a `host`, each call is reported to it before the call is answered.
    pub fn new(desktop: Client, host: Option<Host>) -> Self {
        Self {
            desktop,
            host: host.map(Arc::new),
        }
    }

    async fn operate(
        &self,
        name: &str,
        mut arguments: Map<String, Value>,
        report: &mut CallReport,
        cancel: &CancellationToken,
    ) -> Result<ToolOutput> {
        if name == flows::NAME {
            let call = cancel.run_until_cancelled(flows::call(&self.desktop, arguments, report));
            return call.await.unwrap_or_else(|| Err(stopped()));
        }
        arguments.insert("op".into(), name.into());
        let operation: Operation = schema::parse(name, arguments)?;
        let result = self.desktop.run_until(operation.clone(), cancel).await;
        host::note(report, &operation, result.as_ref());
        let mut reply = result?;
        let pictures = fit_pictures(&mut reply);
        let (mut text, mut images) = (format!("{reply:#}"), Vec::new());
        // A lost picture must not hide what the other steps of a batch have done.
        for (picture, number) in pictures.into_iter().zip(1..) {
            match picture {
                Ok(png) => images.push(png),
                Err(error) => {
                    text += &format!("\n(picture {number} is lost: {error}; take it again)")
                }
            }
        }
        if matches!(reply, Reply::Tree(_) | Reply::UiTree(_)) && text.len() > MAX_REPLY_BYTES {
            return Err(Error::invalid(
                "as JSON this tree is larger than a reply may be; narrow it with under, max_depth \
                 or max_elements, or leave out format to get the outline, which comes in pages",
            ));
        }
        Ok(ToolOutput {
            text,
            images,
            failed: reply.error().is_some(),
        })
    }
}

impl Dialect for Tools {
    fn instructions(&self) -> String {
        include_str!("instructions.txt").to_owned()
    }

    fn tools(&self) -> Vec<ToolSpec> {
        let variants = schema::of::<Operation>()
            .remove("oneOf")
            .unwrap_or_default();
        variants
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(operation_tool)
            .chain([flows::spec()])
            .collect()
    }

    async fn call(&self, name: &str, arguments: Map<String, Value>) -> ToolOutput {
        let mut report = CallReport {
            tool: name.into(),
            arguments: arguments.clone(),
            ..CallReport::default()
        };
        // A call that the agent cancels is stopped and still reported, since it may have entered a password.
        let (tools, name, cancel) = (self.clone(), name.to_owned(), CancellationToken::new());
        let _cancel_on_drop = cancel.clone().drop_guard();
        let call = tokio::spawn(async move {
            let result = tools.operate(&name, arguments, &mut report, &cancel).await;
            if let Some(host) = &tools.host {
                let error = result.as_ref().err().map(|error| error.message.clone());
                report.error = error.or(report.error);
                host.report(report).await;
            }
            result
        });
        let result = call.await.unwrap_or_else(|bug| Err(Error::failed(bug)));
        result.unwrap_or_else(ToolOutput::from)
    }
}

fn operation_tool(variant: &Value) -> Option<ToolSpec> {
    let mut properties = variant["properties"].as_object()?.clone();
    let name = properties.shift_remove("op")?["const"].as_str()?.to_owned();
    let required: Vec<&Value> = variant["required"]
        .as_array()?
        .iter()
        .filter(|name| *name != "op")
        .collect();
    let mut schema = Map::from_iter([
        ("type".into(), json!("object")),
        ("properties".into(), properties.into()),
    ]);
    if !required.is_empty() {
        schema.insert("required".into(), json!(required));
    }
    let description = variant["description"].as_str()?.to_owned();
    Some(ToolSpec {
        read_only: READ_ONLY_TOOLS.contains(&name.as_str()),
        name,
        description,
        schema,
    })
}

/// Gives the reply's pictures at a size that models accept, and makes the reply describe those.
fn fit_pictures(reply: &mut Reply) -> Vec<ImageResult<Vec<u8>>> {
    match reply {
        Reply::Screenshot(picture) => vec![fit(&picture.path).map(|(png, width, height)| {
            picture.scale *= f64::from(picture.width) / f64::from(width);
            (picture.width, picture.height) = (width, height);
            png
        })],
        Reply::Batch(batch) => batch.steps.iter_mut().flat_map(fit_pictures).collect(),
        _ => Vec::new(),
    }
}

fn fit(file: &Path) -> ImageResult<(Vec<u8>, u32, u32)> {
    let png = std::fs::read(file)?;
    let image = image::load_from_memory(&png)?;
    let (width, height) = image.dimensions();
    let (across, down) = (f64::from(width), f64::from(height));
    let factor =
        (MAX_IMAGE_SIDE / across.max(down)).min((MAX_IMAGE_PIXELS / (across * down)).sqrt());
    if factor >= 1.0 {
        return Ok((png, width, height));
    }
    let side = |pixels: f64| ((pixels * factor) as u32).max(1);
    let small = image.resize_exact(side(across), side(down), FilterType::Triangle);
    let mut png = Vec::new();
    small.write_to(&mut Cursor::new(&mut png), ImageFormat::Png)?;
    Ok((png, small.width(), small.height()))
}

#[cfg(test)]
mod tests {
    use deskhand_desktop::Caller;

    use super::*;

    #[test]
    fn a_picture_shrinks_to_what_models_accept_and_keeps_its_shape() {
        let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
        image::GrayImage::new(3136, 100).save(file.path()).unwrap();
        let (png, width, height) = fit(file.path()).unwrap();
        assert_eq!((width, height), (1568, 50));
        assert_eq!(
            image::load_from_memory(&png).unwrap().dimensions(),
            (1568, 50)
        );
    }

    #[tokio::test]
    async fn a_misspelt_argument_is_named_before_anything_is_sent() {
        let arguments = Map::from_iter([("taget".into(), json!("e9"))]);
        let output = Tools::new(Client::new(Caller::Person), None)
            .call("click", arguments)
            .await;
        assert!(
            output.failed && output.text.contains("unknown field `taget`"),
            "{output:?}"
        );
    }
}
