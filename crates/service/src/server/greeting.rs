//! The start of a connection, at which the client's and the service's versions meet.

use std::cmp::Ordering;

use deskhand_desktop::{
    Caller, Error,
    protocol::{PROTOCOL, RELEASE, ToClient, ToService},
};
use deskhand_os::ipc::Lines;
use deskhand_tree::text::quote_unless_plain;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::mpsc,
};

use super::{
    Shared, host,
    session::{refuse, send},
};
use crate::peer::{ClientKey, Peer};

/// Tells a client of an older protocol why it is not served.
async fn turn_away(
    wire: &mut Lines<impl AsyncRead + AsyncWrite + Unpin>,
    version: &str,
) -> Option<Peer> {
    let why = format!(
        "this program has deskhand {}, and the desktop service is the newer {RELEASE}. Start this program again, or update it",
        quote_unless_plain(version)
    );
    // That release takes a refusal for a hung service, and shows only the errors of calls.
    if version != "0.1.0" {
        return refuse(wire, Some(why)).await;
    }
    send(wire, &ToClient::Welcome).await?;
    loop {
        if let ToService::Call { id, .. } = wire.receive::<ToService>().await?.ok()? {
            let result = Box::new(Err(Error::failed(&why)));
            send(wire, &ToClient::Done { id, result }).await?;
        }
    }
}

/// Reads the hello and the introduction. `None` if this client is not served.
pub(super) async fn greet(
    service: &Shared,
    wire: &mut Lines<impl AsyncRead + AsyncWrite + Unpin>,
    outbox: mpsc::UnboundedSender<ToClient>,
    pid: Option<u32>,
) -> Option<Peer> {
    match wire.receive::<ToService>().await? {
        Ok(ToService::Hello {
            version,
            protocol,
            replace,
        }) => {
            let age = release_order(&version);
            if replace && (age.is_gt() || age.is_eq() && host::is_superseded()) {
                retire_unless_busy(service);
            }
            if service.retire.is_cancelled() {
                send(wire, &ToClient::Retiring).await;
                return None;
            } else if age.is_lt() && protocol < PROTOCOL {
                return turn_away(wire, &version).await;
            }
            send(wire, &ToClient::Welcome).await?;
        }
        other => return refuse(wire, other.err().map(|error| error.to_string())).await,
    }
    let (caller, settings, folder, attendant) = match wire.receive::<ToService>().await? {
        Ok(ToService::Introduce {
            caller,
            settings,
            folder,
            attendant,
        }) => (caller, settings, folder, attendant),
        other => return refuse(wire, other.err().map(|error| error.to_string())).await,
    };
    let connection = service.supervisor.join(
        &caller,
        pid.map(|pid| (service.reader.app_of_process(pid), pid)),
        outbox,
    );
    if let Some(attendant) = attendant {
        service.supervisor.attend(connection, attendant);
    }
    let key = match &caller {
        Caller::Person => ClientKey::Person,
        Caller::Agent {
            session: Some(session),
        } => ClientKey::Session(session.clone()),
        _ => ClientKey::Connection(connection),
    };
    Some(Peer {
        connection,
        key,
        caller,
        settings,
        folder,
    })
}

/// How a client's release compares with this service's.
fn release_order(version: &str) -> Ordering {
    let parsed = |text| semver::Version::parse(text).ok();
    parsed(version).cmp(&parsed(RELEASE))
}

/// Makes way for a newer release. A busy service goes on and serves the newer client too, which may
/// have come to save the recording. A later client replaces it.
fn retire_unless_busy(service: &Shared) {
    if let Ok(_idle) = service.busy.try_write()
        && !service.recorder.is_recording()
    {
        service.retire.cancel();
    }
}
