//! Real keys, and the pixels that the X server shows.

use std::time::{Duration, Instant};

use deskhand_testkit::{Desktop, PATIENCE};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{self, ConnectionExt as _, ImageFormat, Window};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::{DefaultStream, RustConnection};

/// The corner of a bar that holds its field.
const FIELD: (u16, u16) = (300, 50);

pub struct Screen {
    x: RustConnection,
    root: Window,
}

impl Screen {
    pub fn of(desktop: &Desktop) -> Self {
        let display = desktop.env()["DISPLAY"].to_string_lossy().replace(':', "");
        let socket = std::os::unix::net::UnixStream::connect(format!("/tmp/.X11-unix/X{display}"));
        let (stream, _) = DefaultStream::from_unix_stream(socket.unwrap()).unwrap();
        // The file has one entry, which ends in its cookie.
        let authority = std::fs::read(&desktop.env()["XAUTHORITY"]).unwrap();
        let cookie = authority[authority.len() - 16..].to_vec();
        let x = RustConnection::connect_to_stream_with_auth_info(
            stream,
            0,
            b"MIT-MAGIC-COOKIE-1".into(),
            cookie,
        )
        .unwrap();
        let root = x.setup().roots[0].root;
        Self { x, root }
    }

    /// Presses the keys in order, and lets go of them.
    pub fn press(&self, keycodes: &[u8]) {
        let downs = keycodes.iter().map(|key| (xproto::KEY_PRESS_EVENT, key));
        let ups = keycodes
            .iter()
            .rev()
            .map(|key| (xproto::KEY_RELEASE_EVENT, key));
        for (kind, key) in downs.chain(ups) {
            self.x
                .xtest_fake_input(kind, *key, 0, self.root, 0, 0, 0)
                .unwrap();
        }
        self.x.flush().unwrap();
    }

    /// The top left corner of the topmost window that is showing.
    pub fn top_corner(&self) -> (i16, i16) {
        let mut windows = self
            .x
            .query_tree(self.root)
            .unwrap()
            .reply()
            .unwrap()
            .children;
        windows.retain(|window| {
            let attributes = self.x.get_window_attributes(*window).unwrap().reply();
            attributes.is_ok_and(|it| it.map_state == xproto::MapState::VIEWABLE)
        });
        let top = self
            .x
            .get_geometry(*windows.last().unwrap())
            .unwrap()
            .reply()
            .unwrap();
        (top.x, top.y)
    }

    pub fn field(&self, (left, top): (i16, i16)) -> Vec<u8> {
        let image = self.x.get_image(
            ImageFormat::Z_PIXMAP,
            self.root,
            left,
            top,
            FIELD.0,
            FIELD.1,
            !0,
        );
        image.unwrap().reply().unwrap().data
    }

    pub fn wait_for(&self, corner: (i16, i16), pixels: &[u8]) {
        let started = Instant::now();
        while self.field(corner) != pixels {
            assert!(
                started.elapsed() < PATIENCE,
                "the field never looked the same again"
            );
            std::thread::sleep(Duration::from_micros(200));
        }
    }
}
