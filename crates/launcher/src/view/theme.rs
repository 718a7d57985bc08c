//! Colours and type.

use std::sync::Arc;

use egui::{Color32, Context, FontData, FontDefinitions, FontFamily, FontId, Stroke, Theme};
use egui_system_font_provider::SystemFontProvider;

const STRONG: &str = "strong";

pub struct Palette {
    pub background: Color32,
    /// The footer, cards and code.
    pub raised: Color32,
    pub border: Color32,
    pub rule: Color32,
    pub selected: Color32,
    pub hovered: Color32,
    /// Key caps and icon tiles, on any of the above.
    pub tile: Color32,
    pub text: Color32,
    pub muted: Color32,
    pub faint: Color32,
    pub accent: Color32,
    /// The accent as a fill under white.
    pub accent_fill: Color32,
    pub good: Color32,
    pub warning: Color32,
    pub bad: Color32,
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

const DARK: Palette = Palette {
    background: rgb(0x1b1b1f),
    raised: rgb(0x222227),
    border: rgb(0x45454d),
    rule: rgb(0x2e2e34),
    selected: rgb(0x303037),
    hovered: rgb(0x26262b),
    tile: Color32::from_rgba_premultiplied(20, 20, 22, 22),
    text: rgb(0xeeeef1),
    muted: rgb(0x9f9faa),
    faint: rgb(0x767681),
    accent: rgb(0x9b9cff),
    accent_fill: rgb(0x5b5bd6),
    good: rgb(0x4cc98a),
    warning: rgb(0xf2b84b),
    bad: rgb(0xff7b7b),
};

const LIGHT: Palette = Palette {
    background: rgb(0xfcfcfd),
    raised: rgb(0xf4f4f6),
    border: rgb(0xbdbdc6),
    rule: rgb(0xe4e4e9),
    selected: rgb(0xe8e8ed),
    hovered: rgb(0xf2f2f5),
    tile: Color32::from_rgba_premultiplied(0, 0, 3, 17),
    text: rgb(0x1c1c21),
    muted: rgb(0x62626d),
    faint: rgb(0x8a8a95),
    accent: rgb(0x5151cd),
    accent_fill: rgb(0x5b5bd6),
    good: rgb(0x1c8f55),
    warning: rgb(0xb36b00),
    bad: rgb(0xce2c31),
};

pub fn palette(context: &Context) -> &'static Palette {
    match context.theme() {
        Theme::Dark => &DARK,
        Theme::Light => &LIGHT,
    }
}

/// Returns a colour for an app that has no icon, which is always the same for the same name.
pub fn tint(name: &str) -> Color32 {
    const TINTS: [u32; 6] = [0x5b5bd6, 0x0d8a9c, 0x2b9a66, 0xd9730d, 0xd6409f, 0x3e74d8];
    rgb(TINTS[name.bytes().map(usize::from).sum::<usize>() % TINTS.len()])
}

pub fn regular(size: f32) -> FontId {
    FontId::proportional(size)
}

pub fn strong(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(STRONG.into()))
}

/// Makes each window's context. They share one list of the system's fonts, which supply code,
/// emoji and every script that Inter lacks.
pub struct Styler(Arc<SystemFontProvider>);

impl Styler {
    pub fn new() -> Self {
        Self(Arc::new(SystemFontProvider::new()))
    }

    pub fn context(&self) -> Context {
        let context = Context::default();
        let mut fonts = FontDefinitions::empty();
        let faces: [(_, &[u8]); 2] = [
            (
                FontFamily::Proportional,
                include_bytes!("../../fonts/Inter-Regular.otf"),
            ),
            (
                FontFamily::Name(STRONG.into()),
                include_bytes!("../../fonts/Inter-SemiBold.otf"),
            ),
        ];
        for (family, face) in faces {
            fonts
                .font_data
                .insert(family.to_string(), Arc::new(FontData::from_static(face)));
            fonts
                .families
                .insert(family.clone(), vec![family.to_string()]);
        }
        context.set_fonts(fonts);
        context.add_font_provider(self.0.clone());
        context.options_mut(|options| options.zoom_with_keyboard = false);
        for (theme, colours) in [(Theme::Dark, &DARK), (Theme::Light, &LIGHT)] {
            context.style_mut_of(theme, |style| {
                style.spacing.item_spacing = egui::Vec2::ZERO;
                style.spacing.interact_size.y = 0.0;
                style.spacing.scroll.bar_width = 6.0;
                style.spacing.scroll.bar_outer_margin = 2.0;
                style.spacing.scroll.dormant_handle_opacity = 0.25;
                style.spacing.scroll.active_background_opacity = 0.0;
                style.scroll_animation = egui::style::ScrollAnimation::none();
                style.visuals.text_cursor.stroke = Stroke::new(1.5, colours.accent);
                // With nothing animated, a still window needs no repainting.
                style.visuals.text_cursor.blink = false;
                style.visuals.selection.bg_fill = colours.accent_fill.gamma_multiply(0.4);
                style.visuals.selection.stroke.color = colours.text;
                style.visuals.weak_text_color = Some(colours.faint);
            });
        }
        context
    }
}
