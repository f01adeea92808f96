//! Text in any script, in colour and aligned, on each back end and on a board.

use twinlight::model::Picture;
use twinlight::prelude::{Config, Engine, Rect, Text, TextAlign, VerticalAlign, View, vec2, vec4};
use twinlight::{Backend, Options, Scene};

use crate::font_file::Field::{Byte, Offset};
use crate::font_file::*;
use crate::passes::{draw_with, renderers};
use crate::support::*;

const SIZE: &str = "render.size = [96, 64]\n";
const BASELINE: u32 = 48;
const ONE: i32 = 0x4000;
const FOREGROUND: i32 = 0xffff;
/// The glyph of `😀`, and a plain one that is 32 pixels high.
const SMILE: i32 = 30;
const TALL: i32 = 32;

fn scene(folder: &Folder, text: &str, keys: &str) -> Scene {
    folder.scene(&format!("{SIZE}[[text]]\ntext = \"{text}\"\nheight = 64\n{}", keys.replace("; ", "\n")))
}

/// The glyphs of one of our fonts from left to right, by their heights.
fn glyphs(picture: &Picture) -> Vec<usize> {
    let height = |x| (0..BASELINE).filter(|&y| picture.pixel(x, y) != Some(BLACK)).count();
    (4..picture.width()).step_by(8).map(height).take_while(|&height| height > 0).collect()
}

#[track_caller]
fn assert_glyphs(folder: &Folder, keys: &str, cases: &[(&str, &[usize])]) {
    for mut renderer in renderers() {
        for (text, expected) in cases {
            let scene = scene(folder, text, keys);
            assert_eq!(glyphs(&draw_with(&mut renderer, &scene, 0.0)), *expected, "{}: {text}", renderer.description());
            assert!(scene.warnings().is_empty(), "{:?}", scene.warnings());
        }
    }
}

#[track_caller]
fn assert_near(picture: &Picture, expected: &[([u32; 2], [u8; 4])], case: &str) {
    for &([x, y], color) in expected {
        let actual = picture.pixel(x, y).unwrap();
        let is_near = actual.iter().zip(color).all(|(actual, wanted)| actual.abs_diff(wanted) <= 3);
        assert!(is_near, "{case}: {actual:?} at {x},{y}, not {color:?}");
    }
}

#[track_caller]
fn assert_colors(scene: &Scene, expected: &[([u32; 2], [u8; 4])], case: &str) {
    for mut renderer in renderers() {
        let picture = draw_with(&mut renderer, scene, 0.0);
        assert_near(&picture, expected, &format!("{case}, {}", renderer.description()));
    }
}

fn hebrew() -> Vec<u8> {
    font(&[('a', 1), ('b', 2), ('1', 3), ('2', 4), (' ', 5), ('(', 6), (')', 7), ('א', 8), ('ב', 9), ('ג', 10)], [])
}

fn emoji(tables: impl IntoIterator<Item = Table>) -> Vec<u8> {
    font(&[('A', 20), ('😀', SMILE)], [palette(&[RED, BLUE, GREEN])].into_iter().chain(tables))
}

#[test]
fn scripts_run_in_their_own_directions() {
    let folder = Folder::new();
    folder.write("font.ttf", hebrew());
    let cases: [(&str, &[usize]); 6] = [
        ("אבג", &[10, 9, 8]),
        ("ab אב", &[1, 2, 5, 9, 8]),
        ("אב ab", &[1, 2, 5, 9, 8]),
        ("א 12 ב", &[9, 5, 3, 4, 5, 8]),
        ("א(ב)", &[6, 9, 7, 8]),
        ("\u{200f}a ב", &[9, 5, 1]),
    ];
    assert_glyphs(&folder, "font = 'font.ttf'", &cases);
}

#[test]
fn arabic_letters_join() {
    let forms = [("fina", ligature(&[1], 4)), ("init", ligature(&[1], 2)), ("medi", ligature(&[1], 3))];
    let folder = Folder::new();
    folder.write("font.ttf", font(&[('ب', 1), (' ', 5), ('a', 6)], [layout("GSUB", &forms)]));
    let cases: [(&str, &[usize]); 4] =
        [("ببب ب", &[1, 5, 4, 3, 2]), ("ب\u{200c}ب", &[1, 1]), ("ب\u{200d}", &[2]), ("aبب", &[6, 4, 2])];
    assert_glyphs(&folder, "font = 'font.ttf'", &cases);
}

#[test]
fn devanagari_is_reordered_and_makes_conjuncts() {
    let letters = [('क', 1), ('\u{94d}', 2), ('ष', 3), ('\u{93f}', 4), ('a', 6)];
    let folder = Folder::new();
    folder.write("font.ttf", font(&letters, [layout("GSUB", &[("akhn", ligature(&[1, 2, 3], 5))])]));
    assert_glyphs(&folder, "font = 'font.ttf'", &[("कि", &[4, 1]), ("aक्षि", &[6, 4, 5])]);
}

#[test]
fn a_mark_stands_on_its_letter_and_comes_from_the_same_font() {
    let marks = layout("GPOS", &[("mark", mark_to_base(2, 10, 20))]);
    let folder = Folder::new();
    folder.write("bare.ttf", font(&[('x', 1)], [])).write("marks.ttf", font(&[('x', 10), ('\u{301}', 2)], [marks]));
    let keys = "font = 'bare.ttf'; fallback_fonts = ['marks.ttf']";
    assert_glyphs(&folder, keys, &[("x\u{301}x", &[12, 1])]);
    assert_colors(&scene(&folder, "x\u{301}", keys), &[([4, 27], WHITE), ([4, 30], BLACK), ([4, 40], WHITE)], "mark");
}

#[test]
fn each_letter_comes_from_the_first_font_that_has_it() {
    let folder = Folder::new();
    folder.write("first.ttf", font(&[('a', 20)], [])).write("last.ttf", font(&[('b', 21), ('山', 22)], []));
    folder.write("hebrew.ttf", hebrew());
    let keys = "font = 'first.ttf'; fallback_fonts = ['hebrew.ttf', 'last.ttf']";
    assert_glyphs(&folder, keys, &[("ab山אב", &[20, 2, 22, 9, 8]), ("א山ב", &[9, 22, 8])]);
    let built_in = scene(&folder, "z", keys);
    assert!(covered(&draw(&built_in, 0.0))[2] > 20 && built_in.warnings().is_empty());
    let warnings = scene(&folder, "a\u{200d}\u{fe0f}川", keys).warnings().join("");
    assert!(warnings.contains("`川` (U+5DDD)") && warnings.contains("`fallback_fonts`"), "{warnings}");
}

#[test]
fn emoji_are_joined_and_come_from_a_colour_font_unless_meant_as_text() {
    let letters = [('😀', SMILE), ('❤', 31), ('\u{200d}', 11), ('1', 12), ('👩', 13)];
    let joined = layout("GSUB", &[("ccmp", ligature(&[13, 11, SMILE], 14))]);
    let folder = Folder::new();
    folder.write("emoji.ttf", font(&letters, [joined, palette(&[RED]), layers(SMILE, &[[TALL, 0]])]));
    folder.write("plain.ttf", font(&[('😀', 1), ('❤', 2), ('1', 3)], []));
    let cases: [(&str, &[usize]); 3] =
        [("😀😀\u{fe0e}", &[32, 1]), ("❤❤\u{fe0f}1", &[2, 31, 3]), ("👩\u{200d}😀👩", &[14, 13])];
    assert_glyphs(&folder, "font = 'plain.ttf'; fallback_fonts = ['emoji.ttf']", &cases);
    assert_glyphs(&folder, "font = 'emoji.ttf'; fallback_fonts = ['plain.ttf']", &[("1😀\u{fe0e}😀", &[3, 1, 32])]);
}

#[test]
fn an_emoji_keeps_its_colours_and_takes_the_alpha_of_its_text() {
    const BROWN: [u8; 4] = [160, 96, 32, 255];
    const TEAL: [u8; 4] = [0, 128, 192, 255];
    let folder = Folder::new();
    let stack = layers(SMILE, &[[TALL, 0], [8, FOREGROUND]]);
    folder.write("font.ttf", font(&[('A', 20), ('😀', SMILE)], [palette(&[BROWN]), stack]));
    let text = "[[text]]\ntext = '😀A'\nheight = 64\nfont = 'font.ttf'\ncolor";
    let expected = [([4, 20], BROWN), ([4, 44], TEAL), ([12, 44], TEAL), ([4, 10], BLACK)];
    for space in ["", "render.color_space = 'linear'\n"] {
        assert_colors(&folder.scene(&format!("{SIZE}{space}{text} = '#0080c0'")), &expected, space);
    }
    let faint = [([4, 20], [80, 48, 16, 255]), ([12, 44], [0, 64, 96, 255])];
    assert_colors(&folder.scene(&format!("{SIZE}{text} = '#0080c080'")), &faint, "half alpha");
}

#[test]
fn paint_has_gradients_transforms_and_blend_modes() {
    let line = |extend| Offset(3, record([Byte(extend), words([2, 0, 0, ONE, ONE, 1, ONE])]));
    let inside = |glyph, paint| record([Byte(10), Offset(3, paint), words([glyph])]);
    let solid = |glyph, color| inside(glyph, record([Byte(2), words([color, ONE])]));
    let upward = |extend, top| inside(TALL, record([Byte(4), line(extend), words([0, 8, 0, 8 + top, CELL, 8])]));
    let radial = inside(TALL, record([Byte(6), line(0), words([72, 8, 0, 72, 8, 256])]));
    let sweep = inside(TALL, record([Byte(8), line(0), words([72, 264, -ONE, ONE])]));
    let raised = record([Byte(14), Offset(3, solid(16, 2)), words([0, 384])]);
    let mixed = |mode| record([Byte(32), Offset(3, raised.clone()), Byte(mode), Offset(3, solid(TALL, 0))]);
    let quarter = [191, 0, 64, 255];
    let half = [128, 0, 128, 255];
    let cases = [
        ("linear", upward(0, 256), [(47, RED), (43, quarter), (20, BLUE)]),
        ("repeated", upward(1, 256), [(43, quarter), (27, quarter), (23, half)]),
        ("reflected", upward(2, 256), [(31, BLUE), (23, half), (19, quarter)]),
        ("radial", radial, [(47, RED), (39, half), (20, BLUE)]),
        ("sweep", sweep, [(20, quarter), (44, [64, 0, 191, 255]), (10, BLACK)]),
        ("over", mixed(3), [(40, RED), (20, GREEN), (12, GREEN)]),
        ("in", mixed(5), [(40, BLACK), (20, GREEN), (12, BLACK)]),
        ("screen", mixed(13), [(40, RED), (20, [255, 255, 0, 255]), (12, GREEN)]),
        ("luminosity", mixed(27), [(40, RED), (20, [255, 106, 106, 255]), (12, GREEN)]),
    ];
    let folder = Folder::new();
    for (name, paint, expected) in cases {
        folder.write("font.ttf", emoji([painted(SMILE, paint)]));
        assert_colors(&scene(&folder, "😀", "font = 'font.ttf'"), &expected.map(|(y, color)| ([4, y], color)), name);
    }
}

#[test]
fn bitmaps_are_scaled_and_their_clear_texels_lend_no_colour() {
    let texel = |index: usize| if index % 8 >= 5 { [0, 255, 0, 0] } else { [RED, BLUE][index / 32] };
    let folder = Folder::new();
    let png = folder.image("emoji.png", 8, &Vec::from_iter((0..64).map(texel))).read("emoji.png");
    for (name, tables) in [("CBDT", cbdt(SMILE, &png, 8, 16).to_vec()), ("sbix", vec![sbix(SMILE, &png, 16)])] {
        folder.write("font.ttf", emoji(tables));
        let scene = scene(&folder, "😀", "font = 'font.ttf'; color = '#000000'");
        assert_colors(&scene, &[([8, 20], RED), ([8, 44], BLUE), ([8, 14], BLACK), ([28, 20], BLACK)], name);
        assert!(draw(&scene, 0.0).pixels().iter().all(|pixel| pixel[1] == 0), "{name} has a fringe");
    }
}

#[test]
fn a_damaged_font_is_refused_or_drawn() {
    let paint = record([Byte(10), Offset(3, record([Byte(2), words([0, ONE])])), words([TALL])]);
    let whole = emoji([painted(SMILE, record([Byte(16), Offset(3, paint), words([ONE, ONE / 2])]))]);
    let folder = Folder::new();
    let text = "render.size = [8, 8]\n[[text]]\ntext = 'A😀'\nheight = 4\nfont = 'font.ttf'";
    // The glyphs' own tables and the directory, but not the many outlines.
    let places = (0..400).step_by(3);
    let refused = places.filter(|&place| {
        let mut bytes = whole.clone();
        bytes[place] ^= 0x55;
        Scene::from_text(folder.write("font.ttf", bytes).path("scene.toml"), text).is_err()
    });
    assert!((1..100).contains(&refused.count()));
}

#[test]
fn text_is_aligned_about_its_position_and_measured() {
    let folder = Folder::new();
    folder.write("font.ttf", font(&[('a', 16), ('א', 16)], []));
    // At half the usual height, a letter is 4 by 8 pixels and the baseline is 24 down.
    for (text, keys, corner, second_line) in [
        ("aaaa\\naa", "", [40, 70], 40),
        ("אאאא\\nאא", "", [40, 70], 48),
        ("אאאא\\nאא", "align = 'left'\nvertical_align = 'baseline'", [40, 46], 40),
        ("aaaa\\naa", "align = 'center'\nvertical_align = 'middle'", [32, 38], 36),
        ("aaaa\\naa", "align = 'right'\nvertical_align = 'bottom'", [24, 6], 32),
    ] {
        let place = "font = 'font.ttf'\nheight = 32\nposition = [40, 70]";
        let scene = folder.scene(&format!("render.size = [64, 140]\n[[text]]\ntext = \"{text}\"\n{place}\n{keys}"));
        let [x, y] = corner;
        assert_eq!(scene.text_area(0), Some(Rect { x: x as i32, y: y as i32, width: 16, height: 64 }), "{keys}");
        for mut renderer in renderers() {
            let picture = draw_with(&mut renderer, &scene, 0.0);
            assert_eq!(covered(&picture), [x, y + 16, x + 16, y + 56], "{keys}");
            let lit = Vec::from_iter((0..64).filter(|&x| picture.pixel(x, y + 52) == Some(WHITE)));
            assert_eq!(lit, Vec::from_iter(second_line..second_line + 8), "{keys}");
        }
    }
}

#[test]
fn a_canvas_draws_what_a_scene_does() {
    let folder = Folder::new();
    folder.write("hebrew.ttf", hebrew()).write("emoji.ttf", emoji([layers(SMILE, &[[TALL, 0]])]));
    let keys = "font = 'hebrew.ttf'; fallback_fonts = 'emoji.ttf'; position = [90, 60]; align = 'right'; \
                vertical_align = 'bottom'";
    let options = Options { backend: Backend::Software, ..Options::default() };
    let mut engine = Engine::new(Config { size: [96, 64], options, ..Config::default() });
    let [first, fallback] = ["hebrew.ttf", "emoji.ttf"].map(|name| engine.load_font(folder.path(name)).unwrap());
    let font = Some(engine.add_font_list(Some(first), &[fallback]).unwrap());
    for (name, color) in [("#00ff00", vec4(0.0, 1.0, 0.0, 1.0)), ("#0000ff", vec4(0.0, 0.0, 1.0, 1.0))] {
        let style = Text { font, height: 64.0, color, ..Text::at(vec2(90.0, 60.0)) };
        assert_eq!(engine.measure_text("אב😀\na", &style).unwrap(), vec2(24.0, 128.0));
        let mut app = |engine: &mut Engine| {
            let mut canvas = engine.canvas(&View { background: BLACK, ..View::default() });
            assert_eq!(canvas.measure_text("אב😀", &style)?, vec2(24.0, 64.0));
            canvas.aligned_text("אב😀", &style, TextAlign::Right, VerticalAlign::Bottom)
        };
        let picture = engine.step(&mut app).unwrap().clone();
        assert_eq!(picture.pixel(68, 30), Some(RED));
        assert!(picture == draw(&scene(&folder, "אב😀", &format!("{keys}; color = '{name}'")), 0.0), "{name}");
    }
}

#[test]
fn a_board_draws_shaped_and_coloured_text() {
    let folder = Folder::new();
    folder.write("hebrew.ttf", hebrew()).write("emoji.ttf", emoji([layers(SMILE, &[[TALL, 0]])]));
    let text =
        "[[text]]\ntext = 'אב😀'\nheight = 64\ncolor = '#00ff00'\nfont = 'hebrew.ttf'\nfallback_fonts = ['emoji.ttf']";
    folder.write("twinlight.toml", "[target.small]\nbase = 'mcu'\nsize = [96, 64]");
    folder.write("scene.toml", format!("{SIZE}{text}")).succeed("bake scene.toml --target small -o scene.twl");
    folder.succeed("render scene.twl -o out.png");
    let picture = folder.picture("out.png");
    assert_eq!(glyphs(&picture), [32, 9, 8]);
    assert_near(&picture, &[([4, 44], RED), ([12, 44], GREEN)], "on a board");
}

#[test]
fn fallback_fonts_are_found_after_a_scene_is_moved() {
    let folder = Folder::new();
    folder.write("hebrew.ttf", hebrew());
    let text = "[[text]]\ntext = 'א'\nfallback_fonts = ['hebrew.ttf', 'absent.ttf']";
    let mut document = twinlight::document::Document::from_text(folder.path("scene.toml"), text);
    document.move_to(folder.path("inner/scene.toml")).unwrap();
    assert!(document.text().contains("../hebrew.ttf") && !document.text().contains("../absent"), "{}", document.text());
}
