//! The launcher's own icons, as strokes on a grid of 16 by 16.

use std::f32::consts::TAU;

use egui::{Color32, Painter, Pos2, Shape, Stroke, Vec2, vec2};

use crate::model::Glyph;

type Points = &'static [(f32, f32)];

enum Part {
    Line(Points),
    Loop(Points),
    Circle(f32, f32, f32),
    Dot(f32, f32, f32),
    /// Left, top, right, bottom and the corners' radius.
    Frame(f32, f32, f32, f32, f32),
}

#[rustfmt::skip]
fn parts(glyph: Glyph) -> &'static [Part] {
    use Part::{Circle, Dot, Frame, Line, Loop};
    match glyph {
        Glyph::Back => &[Line(&[(7.5, 3.5), (3.0, 8.0), (7.5, 12.5)]), Line(&[(3.0, 8.0), (13.0, 8.0)])],
        Glyph::Bolt => &[Loop(&[(9.0, 1.8), (3.4, 9.0), (7.5, 9.0), (7.0, 14.2), (12.6, 7.0), (8.5, 7.0)])],
        Glyph::Chat => &[Loop(&[(3.5, 3.0), (12.5, 3.0), (13.8, 4.3), (13.8, 9.7), (12.5, 11.0), (8.0, 11.0), (5.0, 13.6), (5.0, 11.0), (3.5, 11.0), (2.2, 9.7), (2.2, 4.3)])],
        Glyph::Check => &[Line(&[(3.2, 8.6), (6.5, 11.8), (12.8, 4.6)])],
        Glyph::Clock => &[Circle(8.0, 8.0, 5.8), Line(&[(8.0, 4.6), (8.0, 8.2), (10.4, 9.6)])],
        Glyph::Copy => &[Frame(5.5, 5.5, 13.5, 13.5, 2.0), Line(&[(2.5, 10.5), (2.5, 4.0), (4.0, 2.5), (10.5, 2.5)])],
        Glyph::Cross => &[Line(&[(4.0, 4.0), (12.0, 12.0)]), Line(&[(12.0, 4.0), (4.0, 12.0)])],
        Glyph::File => &[Loop(&[(3.5, 2.2), (9.0, 2.2), (12.5, 5.7), (12.5, 13.8), (3.5, 13.8)]), Line(&[(8.6, 2.4), (8.6, 6.1), (12.3, 6.1)])],
        Glyph::Info => &[Circle(8.0, 8.0, 5.8), Line(&[(8.0, 7.3), (8.0, 11.2)]), Dot(8.0, 5.2, 0.9)],
        Glyph::Keyboard => &[Frame(1.5, 3.5, 14.5, 12.5, 2.0), Dot(5.0, 6.7, 0.8), Dot(8.0, 6.7, 0.8), Dot(11.0, 6.7, 0.8), Line(&[(5.0, 9.6), (11.0, 9.6)])],
        Glyph::List => &[Dot(3.0, 4.0, 1.0), Dot(3.0, 8.0, 1.0), Dot(3.0, 12.0, 1.0), Line(&[(6.0, 4.0), (14.0, 4.0)]), Line(&[(6.0, 8.0), (14.0, 8.0)]), Line(&[(6.0, 12.0), (14.0, 12.0)])],
        Glyph::Menu => &[Frame(2.5, 2.5, 13.5, 13.5, 2.0), Line(&[(2.5, 6.0), (13.5, 6.0)]), Line(&[(5.0, 9.6), (9.5, 9.6)])],
        Glyph::Microphone => &[Frame(5.5, 1.5, 10.5, 9.5, 3.0), Line(&[(3.2, 7.4), (3.7, 9.7), (5.5, 11.6), (8.0, 12.2), (10.5, 11.6), (12.3, 9.7), (12.8, 7.4)]), Line(&[(8.0, 12.2), (8.0, 14.8)])],
        Glyph::Pencil => &[Loop(&[(2.6, 13.4), (3.3, 10.2), (10.9, 2.6), (13.4, 5.1), (5.8, 12.7)])],
        Glyph::Plus => &[Line(&[(8.0, 3.0), (8.0, 13.0)]), Line(&[(3.0, 8.0), (13.0, 8.0)])],
        Glyph::PopOut => &[Line(&[(6.5, 3.0), (4.0, 3.0), (3.0, 4.0), (3.0, 12.0), (4.0, 13.0), (12.0, 13.0), (13.0, 12.0), (13.0, 9.5)]), Line(&[(9.2, 2.6), (13.4, 2.6), (13.4, 6.8)]), Line(&[(13.2, 2.8), (7.6, 8.4)])],
        Glyph::Power => &[Line(&[(8.0, 1.8), (8.0, 8.0)]), Line(&[(5.0, 4.0), (3.2, 5.9), (2.6, 8.6), (3.5, 11.5), (5.6, 13.3), (8.0, 13.8), (10.4, 13.3), (12.5, 11.5), (13.4, 8.6), (12.8, 5.9), (11.0, 4.0)])],
        Glyph::Record => &[Circle(8.0, 8.0, 5.8), Dot(8.0, 8.0, 3.0)],
        Glyph::Ring => &[Circle(8.0, 8.0, 4.8)],
        Glyph::Shield => &[Loop(&[(8.0, 1.8), (13.2, 3.8), (13.2, 8.2), (11.6, 11.8), (8.0, 14.3), (4.4, 11.8), (2.8, 8.2), (2.8, 3.8)]), Line(&[(8.0, 5.0), (8.0, 8.6)]), Dot(8.0, 10.6, 0.85)],
        Glyph::Sliders => &[Line(&[(2.0, 5.0), (8.4, 5.0)]), Circle(10.4, 5.0, 1.7), Line(&[(12.4, 5.0), (14.0, 5.0)]), Line(&[(2.0, 11.0), (3.6, 11.0)]), Circle(5.6, 11.0, 1.7), Line(&[(7.6, 11.0), (14.0, 11.0)])],
        // A pointer: the agent's hand on the desktop.
        Glyph::Pointer => &[Loop(&[(3.0, 3.0), (13.4, 7.0), (8.8, 8.8), (7.0, 13.4)])],
        Glyph::Stop => &[Frame(3.5, 3.5, 12.5, 12.5, 2.0)],
        Glyph::Theme => &[Circle(8.0, 8.0, 5.8), Line(&[(8.0, 2.2), (8.0, 13.8)]), Line(&[(8.0, 7.5), (11.6, 3.9)]), Line(&[(8.0, 11.5), (13.3, 6.2)])],
        Glyph::Warning => &[Loop(&[(7.4, 2.4), (8.6, 2.4), (14.2, 12.3), (13.6, 13.3), (2.4, 13.3), (1.8, 12.3)]), Line(&[(8.0, 5.8), (8.0, 9.2)]), Dot(8.0, 11.0, 0.85)],
    }
}

pub fn paint(painter: &Painter, glyph: Glyph, centre: Pos2, size: f32, colour: Color32) {
    let unit = size / 16.0;
    let at = |x: f32, y: f32| centre + vec2(x - 8.0, y - 8.0) * unit;
    let path = |points: Points| points.iter().map(|(x, y)| at(*x, *y)).collect();
    let stroke = Stroke::new((1.3 * unit).clamp(1.25, 2.0), colour);
    painter.extend(parts(glyph).iter().map(|part| match *part {
        Part::Line(points) => Shape::line(path(points), stroke),
        Part::Loop(points) => Shape::closed_line(path(points), stroke),
        Part::Circle(x, y, radius) => {
            Shape::circle_stroke(at(x, y), radius * unit - stroke.width / 2.0, stroke)
        }
        Part::Dot(x, y, radius) => Shape::circle_filled(at(x, y), radius * unit, colour),
        Part::Frame(left, top, right, bottom, radius) => {
            let frame = egui::Rect::from_min_max(at(left, top), at(right, bottom));
            Shape::rect_stroke(frame, radius * unit, stroke, egui::StrokeKind::Middle)
        }
    }));
}

/// An arc that turns, and keeps the window repainting while it is in view.
pub fn spinner(painter: &Painter, centre: Pos2, colour: Color32) {
    if painter.clip_rect().contains(centre) {
        let start = (painter.ctx().input(|input| input.time).fract() as f32) * TAU;
        let arc =
            (0..=14).map(|step| centre + 5.0 * Vec2::angled(start + step as f32 * TAU / 20.0));
        painter.line(arc.collect(), Stroke::new(1.6, colour));
        painter.ctx().request_repaint_after_secs(0.066);
    }
}
