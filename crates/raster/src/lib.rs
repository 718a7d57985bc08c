//! Paints egui's shapes on the CPU.
//!
//! The launcher's windows are small and mostly still, so repainting only what changed is quicker
//! than waking a GPU, needs no driver, and lets a hidden window keep its finished frame. It is a crate
//! of its own so that it can be optimised in builds that leave the rest of the launcher as it is.

use std::collections::HashMap;

use egui::epaint::{ClippedShape, ImageData, Primitive, Vertex};
use egui::{Color32, ColorImage, Context, Pos2, Rect, TextureId, TexturesDelta, Vec2};

#[derive(Default)]
pub struct Canvas {
    pub frame: Frame,
    textures: HashMap<TextureId, ColorImage>,
}

/// Pixels are premultiplied `0xAARRGGBB`, as window systems take them.
#[derive(Default)]
pub struct Frame {
    pub size: [usize; 2],
    pub pixels: Vec<u32>,
    scale: f32,
    shapes: Vec<ClippedShape>,
}

impl Frame {
    /// Makes the next painting start afresh.
    pub fn forget(&mut self) {
        self.shapes.clear();
    }
}

impl Canvas {
    pub fn update_textures(&mut self, mut delta: TexturesDelta) {
        for (id, changes) in delta.set.drain() {
            for change in changes {
                let ImageData::Color(image) = &change.image;
                match (change.pos, self.textures.get_mut(&id)) {
                    (Some([x, y]), Some(texture)) => {
                        for (row, pixels) in image.pixels().chunks(image.width().max(1)).enumerate()
                        {
                            let start = (y + row) * texture.width() + x;
                            texture.pixels_mut()[start..start + pixels.len()]
                                .copy_from_slice(pixels);
                        }
                    }
                    _ => {
                        self.textures.insert(id, ColorImage::clone(image));
                        self.frame.forget();
                    }
                }
            }
        }
        for id in delta.free.drain() {
            self.textures.remove(&id);
        }
    }

    /// Brings the pixels up to date, and returns whether any had to be painted.
    pub fn paint(
        &mut self,
        context: &Context,
        shapes: Vec<ClippedShape>,
        size: [usize; 2],
    ) -> bool {
        let (frame, scale) = (&mut self.frame, context.pixels_per_point());
        let whole = Rect::from_min_size(Pos2::ZERO, Vec2::new(size[0] as f32, size[1] as f32));
        let damage = if (size, scale) != (frame.size, frame.scale) || frame.shapes.is_empty() {
            (frame.size, frame.scale) = (size, scale);
            frame.pixels.resize(size[0] * size[1], 0);
            whole
        } else {
            (changed_area(&frame.shapes, &shapes) * scale)
                .expand(2.0)
                .intersect(whole)
        };
        frame.shapes = shapes;
        if !damage.is_positive() {
            return false;
        }
        let damage = Rect::from_min_max(damage.min.floor(), damage.max.ceil());
        for y in damage.top() as usize..damage.bottom() as usize {
            frame.pixels[y * size[0]..][damage.left() as usize..damage.right() as usize].fill(0);
        }
        let touches =
            |shape: &&ClippedShape| (bounds(shape) * scale).expand(2.0).intersects(damage);
        let shapes = frame.shapes.iter().filter(touches).cloned().collect();
        for clipped in context.tessellate(shapes, scale) {
            let Primitive::Mesh(mesh) = &clipped.primitive else {
                continue;
            };
            let Some(texture) = self.textures.get(&mesh.texture_id) else {
                continue;
            };
            let clip = clipped.clip_rect * scale;
            let clip = Rect::from_min_max(clip.min.round(), clip.max.round()).intersect(damage);
            for corners in mesh.indices.chunks_exact(3) {
                let triangle = [0, 1, 2].map(|corner| {
                    let vertex = mesh.vertices[corners[corner] as usize];
                    Vertex {
                        pos: vertex.pos * scale,
                        ..vertex
                    }
                });
                fill_triangle(&mut frame.pixels, size[0], clip, triangle, texture);
            }
        }
        true
    }
}

fn bounds(shape: &ClippedShape) -> Rect {
    shape
        .shape
        .visual_bounding_rect()
        .intersect(shape.clip_rect)
}

/// Returns a rectangle around every shape that differs between the frames.
fn changed_area(old: &[ClippedShape], new: &[ClippedShape]) -> Rect {
    let same = |(old, new): &(&ClippedShape, &ClippedShape)| old == new;
    let tail = old
        .iter()
        .rev()
        .zip(new.iter().rev())
        .take_while(same)
        .count();
    let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);
    let pairs = (0..old.len().max(new.len())).map(|index| (old.get(index), new.get(index)));
    let changed = pairs
        .filter(|(old, new)| old != new)
        .flat_map(|(old, new)| [old, new])
        .flatten();
    changed
        .map(bounds)
        .filter(Rect::is_positive)
        .fold(Rect::NOTHING, Rect::union)
}

/// Fills the pixels whose centres are inside, so that triangles which share an edge meet exactly.
fn fill_triangle(
    pixels: &mut [u32],
    width: usize,
    clip: Rect,
    mut corners: [Vertex; 3],
    texture: &ColorImage,
) {
    corners.sort_by(|a, b| a.pos.y.total_cmp(&b.pos.y));
    let [a, b, c] = corners;
    let (ab, ac) = (b.pos - a.pos, c.pos - a.pos);
    let area = ab.x * ac.y - ac.x * ab.y;
    let first_pixel =
        |edge: f32, least: f32, most: f32| (edge - 0.5).ceil().max(least).min(most) as usize;
    let [top, bottom] = [a, c].map(|corner| first_pixel(corner.pos.y, clip.top(), clip.bottom()));
    if area == 0.0 || !clip.is_positive() || top >= bottom {
        return;
    }
    let edge =
        |from: Pos2, to: Pos2, y: f32| from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
    let one_colour = a.color == b.color && a.color == c.color;
    let one_texel = (a.uv == b.uv && a.uv == c.uv).then(|| sample(texture, a.uv));
    let colours = corners.map(|corner| pack(corner.color));
    for y in top..bottom {
        let centre = y as f32 + 0.5;
        let long = edge(a.pos, c.pos, centre);
        let short = if centre < b.pos.y {
            edge(a.pos, b.pos, centre)
        } else {
            edge(b.pos, c.pos, centre)
        };
        let left = first_pixel(long.min(short), clip.left(), clip.right());
        let right = first_pixel(long.max(short), clip.left(), clip.right());
        let span = &mut pixels[y * width + left..y * width + right.max(left)];
        if let (true, Some(texel)) = (one_colour, one_texel) {
            match multiply(texel, colours[0]) {
                opaque @ 0xff00_0000.. => span.fill(opaque),
                colour => span
                    .iter_mut()
                    .for_each(|pixel| *pixel = over(colour, *pixel)),
            }
            continue;
        }
        for (x, pixel) in (left..).zip(span) {
            let (dx, dy) = (x as f32 + 0.5 - a.pos.x, centre - a.pos.y);
            let (to_b, to_c) = (
                (dx * ac.y - ac.x * dy) / area,
                (ab.x * dy - dx * ab.y) / area,
            );
            let uv = || a.uv + (b.uv - a.uv) * to_b + (c.uv - a.uv) * to_c;
            let texel = one_texel.unwrap_or_else(|| sample(texture, uv()));
            if texel == 0 {
                continue;
            }
            let colour = if one_colour {
                colours[0]
            } else {
                let to_b = ((to_b * 256.0) as u32).min(256);
                let to_c = ((to_c * 256.0) as u32).min(256 - to_b);
                weigh([
                    (colours[0], 256 - to_b - to_c),
                    (colours[1], to_b),
                    (colours[2], to_c),
                ])
            };
            *pixel = over(multiply(texel, colour), *pixel);
        }
    }
}

/// Samples a texture bilinearly. Upright glyphs sit on the pixel grid, and take a fast path.
fn sample(texture: &ColorImage, uv: Pos2) -> u32 {
    let [width, height] = texture.resolution();
    let fixed = |at: f32, length: usize| ((at * length as f32 - 0.5) * 16.0 + 0.5) as usize;
    let (x, y) = (fixed(uv.x, width), fixed(uv.y, height));
    let texel =
        |x: usize, y: usize| pack(texture.pixels()[y.min(height - 1) * width + x.min(width - 1)]);
    match (x / 16, y / 16, x as u32 % 16, y as u32 % 16) {
        (x, y, 0, 0) => texel(x, y),
        (x, y, right, down) => weigh([
            (texel(x, y), (16 - right) * (16 - down)),
            (texel(x + 1, y), right * (16 - down)),
            (texel(x, y + 1), (16 - right) * down),
            (texel(x + 1, y + 1), right * down),
        ]),
    }
}

fn pack(colour: Color32) -> u32 {
    u32::from_be_bytes(colour.to_array()).rotate_right(8)
}

/// Blends pixels by weights that add up to at most 256, two channels at a time.
fn weigh<const N: usize>(parts: [(u32, u32); N]) -> u32 {
    const LANES: u32 = 0x00ff_00ff;
    let (mut low, mut high) = (0x0080_0080, 0x0080_0080);
    for (colour, weight) in parts {
        low += (colour & LANES) * weight;
        high += (colour >> 8 & LANES) * weight;
    }
    (low >> 8 & LANES) | (high & !LANES)
}

fn multiply(a: u32, b: u32) -> u32 {
    let channel = |shift: u32| (((a >> shift & 0xff) * (b >> shift & 0xff) + 127) / 255) << shift;
    if a == u32::MAX {
        b
    } else {
        channel(0) | channel(8) | channel(16) | channel(24)
    }
}

fn over(top: u32, under: u32) -> u32 {
    let (top, under) = (top.to_le_bytes(), under.to_le_bytes());
    let left = 255 - u32::from(top[3]);
    let channel =
        |at: usize| top[at].saturating_add(((u32::from(under[at]) * left + 127) / 255) as u8);
    u32::from_le_bytes([channel(0), channel(1), channel(2), channel(3)])
}

#[cfg(test)]
mod tests {
    use egui::{RawInput, pos2};

    use super::*;

    fn draw(canvas: &mut Canvas, context: &Context, circles: &[f32]) -> bool {
        let screen_rect = Some(Rect::from_min_max(Pos2::ZERO, pos2(64.0, 32.0)));
        let output = context.run_ui(
            RawInput {
                screen_rect,
                ..RawInput::default()
            },
            |ui| {
                ui.painter().rect_filled(ui.max_rect(), 0, Color32::WHITE);
                ui.painter().rect_filled(
                    ui.max_rect().shrink(4.0),
                    0,
                    Color32::from_black_alpha(128),
                );
                for x in circles {
                    ui.painter()
                        .circle_filled(pos2(*x, 16.0), 5.5, Color32::RED);
                }
            },
        );
        canvas.update_textures(output.textures_delta);
        canvas.paint(context, output.shapes, [64, 32])
    }

    #[test]
    fn a_translucent_rectangle_shows_no_seam() {
        let mut canvas = Canvas::default();
        draw(&mut canvas, &Context::default(), &[]);
        for y in 5..27 {
            assert_eq!(canvas.frame.pixels[y * 64..][5..59], [0xff7f_7f7f; 54]);
        }
    }

    #[test]
    fn repainting_what_changed_gives_the_pixels_of_a_fresh_frame() {
        let (mut canvas, context) = (Canvas::default(), Context::default());
        for circles in [
            &[10.0, 50.0][..],
            &[12.5, 50.0],
            &[12.5, 30.0, 50.0],
            &[30.0],
            &[],
        ] {
            let mut fresh = Canvas::default();
            draw(&mut fresh, &Context::default(), circles);
            assert!(draw(&mut canvas, &context, circles));
            assert!(canvas.frame.pixels == fresh.frame.pixels, "{circles:?}");
            assert!(!draw(&mut canvas, &context, circles), "nothing changed");
        }
    }
}
