//! The clipboard, by the data control protocol of wlroots or by its standard successor. The two
//! differ only in their names, so `protocol` is compiled once for each.

#![allow(clippy::duplicate_mod)]

use std::sync::mpsc;

use crate::{Error, Result, clipboard::keeper};

#[path = "."]
mod standard {
    use wayland_protocols::ext::data_control::v1::client::{
        ext_data_control_device_v1::{self as device, ExtDataControlDeviceV1 as Device},
        ext_data_control_manager_v1::ExtDataControlManagerV1 as Manager,
        ext_data_control_offer_v1::{self as offer, ExtDataControlOfferV1 as Offer},
        ext_data_control_source_v1::{self as source, ExtDataControlSourceV1 as Source},
    };
    pub mod protocol;
}

#[path = "."]
mod wlroots {
    use wayland_protocols_wlr::data_control::v1::client::{
        zwlr_data_control_device_v1::{self as device, ZwlrDataControlDeviceV1 as Device},
        zwlr_data_control_manager_v1::ZwlrDataControlManagerV1 as Manager,
        zwlr_data_control_offer_v1::{self as offer, ZwlrDataControlOfferV1 as Offer},
        zwlr_data_control_source_v1::{self as source, ZwlrDataControlSourceV1 as Source},
    };
    pub mod protocol;
}

pub const ROUTE: &str = "data-control";

/// Runs this process as the clipboard's keeper.
pub fn keep() -> Result<()> {
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime.worker_threads(1).enable_all().build();
    let runtime = runtime.map_err(|error| Error::failed(error.to_string()))?;
    let (changed, changes) = mpsc::sync_channel(1);
    let handle = runtime.handle();
    let selection = standard::protocol::connect(handle, changed.clone())
        .or_else(move |_| wlroots::protocol::connect(handle, changed))?;
    let _ = keeper::serve_parent(&selection);
    while selection.contents.is_holding() && changes.recv().is_ok() {}
    Ok(())
}
