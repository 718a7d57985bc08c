//! The monitors, as the compositor describes them.

use wayland_client::{
    Connection, Dispatch, Proxy, QueueHandle, WEnum, delegate_noop,
    protocol::wl_output::{self, Mode, Transform, WlOutput},
};
use wayland_protocols::xdg::xdg_output::zv1::client::{
    zxdg_output_manager_v1::ZxdgOutputManagerV1,
    zxdg_output_v1::{self, ZxdgOutputV1},
};

use super::link::{Link, LinkState};
use crate::Result;

/// The first version that tells an output's name.
const OUTPUT_VERSION: u32 = 4;

pub struct Output {
    pub proxy: WlOutput,
    pub name: String,
    pub transform: Transform,
    global: u32,
    pixels: (i32, i32),
    /// In the units that the compositor lays monitors out in.
    pub logical: (i32, i32),
    scale: i32,
}

impl Output {
    /// Returns the size in the units that apps measure their windows in.
    pub fn size(&self) -> (i32, i32) {
        let (width, height) = self.logical;
        // Without fractional scaling, GNOME lays its monitors out in pixels.
        let unit = if self.is_scaled() {
            1
        } else {
            self.scale.max(1)
        };
        (width / unit, height / unit)
    }

    /// Whether the compositor's units differ from the monitor's pixels.
    pub fn is_scaled(&self) -> bool {
        let (width, height) = self.logical;
        self.pixels != (width, height) && self.pixels != (height, width)
    }
}

impl Link {
    /// Lists the monitors that are connected now.
    pub fn outputs(&mut self) -> Result<&[Output]> {
        self.round_trip()?;
        let mut globals = self.globals.contents().clone_list();
        globals.retain(|global| global.interface == WlOutput::interface().name);
        let known = &mut self.state.outputs;
        known.retain(|output| globals.iter().any(|global| global.name == output.global));
        globals.retain(|global| known.iter().all(|output| output.global != global.name));
        for global in globals {
            let (id, queue) = (global.name, self.handle());
            let version = global.version.min(OUTPUT_VERSION);
            let proxy = self.globals.registry().bind(id, version, &queue, id);
            let manager: ZxdgOutputManagerV1 = self.bind()?;
            manager.get_xdg_output(&proxy, &queue, id);
            manager.destroy();
            self.state.outputs.push(Output {
                proxy,
                name: String::new(),
                transform: Transform::Normal,
                global: id,
                pixels: (0, 0),
                logical: (0, 0),
                scale: 1,
            });
            self.round_trip()?;
        }
        Ok(&self.state.outputs)
    }
}

impl LinkState {
    fn output(&mut self, global: u32) -> Option<&mut Output> {
        self.outputs.iter_mut().find(|it| it.global == global)
    }
}

impl Dispatch<WlOutput, u32> for LinkState {
    fn event(
        state: &mut Self,
        _: &WlOutput,
        event: wl_output::Event,
        global: &u32,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        use wl_output::Event;
        let Some(output) = state.output(*global) else {
            return;
        };
        match event {
            Event::Name { name } => output.name = name,
            Event::Scale { factor } => output.scale = factor,
            Event::Geometry {
                transform: WEnum::Value(transform),
                ..
            } => output.transform = transform,
            Event::Mode {
                flags: WEnum::Value(flags),
                width,
                height,
                ..
            } if flags.contains(Mode::Current) => {
                output.pixels = (width, height);
            }
            _ => {}
        }
    }
}

impl Dispatch<ZxdgOutputV1, u32> for LinkState {
    fn event(
        state: &mut Self,
        _: &ZxdgOutputV1,
        event: zxdg_output_v1::Event,
        global: &u32,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let zxdg_output_v1::Event::LogicalSize { width, height } = event
            && let Some(output) = state.output(*global)
        {
            output.logical = (width, height);
        }
    }
}

delegate_noop!(LinkState: ZxdgOutputManagerV1);
