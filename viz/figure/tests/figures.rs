//! What the pictures claim is checked by reading it back off the shapes, as a viewer would.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use stridewise_figure::*;
use stridewise_layout::{Layout, Slices, Step, Strided, ViewOp, indices};

fn chain(shape: &[usize], ops: &[ViewOp]) -> Figure {
    let start = Strides::counting(shape).unwrap();
    Figure::Strides(ops.iter().fold(start, |figure, op| figure.then(op.clone()).unwrap()))
}

fn at_time(figure: &Figure, time: f32) -> Drawing {
    figure.draw(View { time, ..View::default() })
}

fn pointing(figure: &Figure, at: Point) -> Drawing {
    figure.draw(View { pointer: Some(at), ..View::default() })
}

/// Each element's value and centre, in painting order: storage first, then the grid.
fn elements(drawing: &Drawing) -> Vec<(String, Point)> {
    let element = |pair: &[Shape]| match pair {
        [Shape::Fill { .. }, Shape::Text { text, at, .. }] => Some((text.clone(), *at)),
        _ => None,
    };
    drawing.shapes.windows(2).filter_map(element).collect()
}

fn ringed(drawing: &Drawing, at: Point) -> bool {
    drawing.shapes.iter().any(|shape| match shape {
        Shape::Outline { rect, color: Color::INK, .. } => rect.contains(at),
        _ => false,
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_cell_shows_and_lights_the_slot_that_the_formula_gives(
        axes in prop::collection::vec((1_usize..4, -3_i64..6), 0..5),
    ) {
        let (shape, strides): (Vec<_>, Vec<_>) = axes.into_iter().unzip();
        let figure = Strides::new(Strided::new(&shape, &strides, 24).unwrap(), 70, 4).unwrap();
        let named = figure.with_values(|offsets| offsets.iter().map(i64::to_string).collect());
        let figure = Figure::Strides(named);
        let drawn = elements(&at_time(&figure, 0.0));
        let (slots, cells) = drawn.split_at(70);
        prop_assert_eq!(cells.len(), shape.iter().product::<usize>());
        for (index, (value, cell)) in indices(&shape).zip(cells) {
            let offset = 24 + index.iter().zip(&strides).map(|(&i, s)| i as i64 * s).sum::<i64>();
            let (stored, slot) = &slots[offset as usize];
            prop_assert_eq!([value.parse(), stored.parse()], [Ok(offset), Ok(offset)]);
            let hovered = pointing(&figure, *cell);
            let (head, tail) = (format!("{index:?}: "), format!("= {offset}"));
            prop_assert!(hovered.readout.starts_with(&head) && hovered.readout.ends_with(&tail));
            prop_assert!(ringed(&hovered, *slot) && ringed(&pointing(&figure, *slot), *cell));
        }
    }

    #[test]
    fn any_size_fits_the_page(
        shape in prop::collection::vec(prop_oneof![0_usize..6, 20_usize..40, Just(1000)], 0..7),
        width in 340_f32..720.0,
        time in 0_f32..2.0,
    ) {
        let reversed = ViewOp::Permute((0..shape.len() as i64).rev().collect());
        let layout = Figure::Layout(Box::new(Strided::column_major(&shape).unwrap().into()));
        for figure in [chain(&shape, &[reversed, ViewOp::Contiguous]), layout] {
            let drawing = figure.draw(View { width, time, pointer: None });
            let page = Rect { corner: [0.0; 2], size: drawing.size };
            prop_assert!(drawing.shapes.len() < 4000);
            prop_assert!(elements(&drawing).iter().all(|&(_, at)| page.contains(at)));
        }
    }
}

#[test]
fn a_view_moves_the_grid_and_never_the_storage() {
    let figure = chain(&[2, 3], &[ViewOp::Transpose(0, 1)]);
    let [start, middle, end] = [0.0, 0.5, 1.0].map(|time| elements(&at_time(&figure, time)));
    assert_eq!(start[..6], middle[..6]);
    assert_eq!(start[..6], end[..6]);
    let values: Vec<_> = end[6..].iter().map(|(value, _)| value).collect();
    assert_eq!(values, ["10", "13", "11", "14", "12", "15"]);
    let [from, between, to] =
        [start, middle, end].map(|all| all[6..].iter().find(|(value, _)| value == "12").unwrap().1);
    assert!(from[1] < between[1] && between[1] < to[1]);
}

#[test]
fn a_copy_carries_elements_to_new_storage() {
    let figure = chain(&[2, 3], &[ViewOp::Transpose(0, 1), ViewOp::Reshape(vec![6])]);
    let [middle, end] = [1.3, 2.0].map(|time| elements(&at_time(&figure, time)));
    let copied: Vec<_> = end[6..12].iter().map(|(value, _)| value).collect();
    assert_eq!(copied, ["10", "13", "11", "14", "12", "15"]);
    let (old_row, new_row, travelling) = (end[0].1[1], end[6].1[1], middle[7].1[1]);
    assert!(old_row < travelling && travelling < new_row);
}

#[test]
fn a_slot_that_a_slice_skips_says_so() {
    let figure = chain(&[4], &[ViewOp::Slice((..).step(2).into_slices())]);
    let second_slot = elements(&at_time(&figure, 1.0))[1].1;
    assert_eq!(pointing(&figure, second_slot).readout, "offset 1: no index leads here");
}

#[test]
fn a_tiled_layout_shows_each_offset_and_each_index() {
    let figure = Figure::Layout(Box::new(Layout::parse("f32[3,5]{1,0:T(2,2)}").unwrap()));
    let drawn = elements(&at_time(&figure, 0.0));
    let place = |text: &str| drawn.iter().find(|(drawn, _)| drawn == text).unwrap().1;
    assert_eq!(drawn.len(), 2 * 15);
    for (i, j) in (0..3).flat_map(|i| (0..5).map(move |j| (i, j))) {
        let offset = (i / 2 * 3 + j / 2) * 4 + i % 2 * 2 + j % 2;
        let (cell, slot) = (place(&offset.to_string()), place(&format!("{i},{j}")));
        let (on_cell, on_slot) = (pointing(&figure, cell), pointing(&figure, slot));
        assert!(on_cell.readout.starts_with(&format!("[{i}, {j}] is at")));
        assert_eq!(on_slot.readout, format!("offset {offset} holds [{i}, {j}]"));
        assert!(ringed(&on_cell, slot) && ringed(&on_slot, cell));
    }
    let ([left, y], [right, _]) = (place("0,4"), place("1,4"));
    assert_eq!(pointing(&figure, [(left + right) / 2.0, y]).readout, "offset 9 is padding");
    assert_eq!(Figure::from_link(&figure.to_link()).unwrap(), figure);
}

#[test]
fn stills() {
    let copy = chain(&[2, 2], &[ViewOp::Transpose(0, 1), ViewOp::Contiguous]);
    insta::assert_snapshot!("copy", copy.to_svg());
    let series = Series { mark: Mark::Line, points: vec![[0.0, 2.0], [1.0, f32::NAN], [2.0, 0.5]] };
    let chart = Chart { title: "loss".into(), x_label: "step".into(), series: vec![series] };
    insta::assert_snapshot!("chart", Figure::Chart(chart).to_svg());
}

#[test]
fn a_heat_map_colours_by_sign_and_size() {
    let values = vec![Some(-4.0), Some(-1.0), Some(0.0), Some(1.0), Some(4.0), None];
    let labels = Vec::from_iter((0..6).map(|number| number.to_string()));
    let drawing = at_time(
        &Figure::HeatMap(HeatMap { title: String::new(), shape: vec![2, 3], values, labels }),
        0.0,
    );
    let warmth = drawing.shapes.iter().filter_map(|shape| match shape {
        Shape::Fill { color: Color([red, _, blue, _]), .. } => {
            Some(i32::from(*red) - i32::from(*blue))
        }
        _ => None,
    });
    let warmth = Vec::from_iter(warmth);
    assert!(warmth[..5].is_sorted_by(|a, b| a < b) && warmth[1] < 0 && warmth[5] == 0);
    let [first, .., fourth, _, _] = &elements(&drawing)[..] else { panic!("six cells") };
    assert!(first.1[0] == fourth.1[0] && first.1[1] < fourth.1[1]);
}

#[test]
fn text_stays_text() {
    let markup = "</text><script>'\"&\u{1}";
    let picture = Picture { caption: markup.into(), columns: 2, levels: vec![0, 0, 128, 255] };
    let figure = Figure::Gallery(Gallery { title: markup.into(), pictures: vec![picture] });
    assert!(!figure.to_svg().contains("<script") && !figure.to_svg().contains('\u{1}'));
    assert!(!figure.to_link().contains(['<', '"', '\'', '&']));
    assert_eq!(Figure::from_link(&figure.to_link()).unwrap(), figure);
}

const VERSION_1: &str = r#"{"version":1,"figure":{"strides":{"layout":{"shape":[2],"strides":[1],"start":0},
    "storage_length":2,"element_bytes":4,"values":{"0":"10","1":"11"},"steps":[{"slice":[{"at":1}]}]}}}"#;

#[test]
fn a_version_1_link_opens() {
    assert_eq!(
        Figure::from_link(VERSION_1).unwrap(),
        chain(&[2], &[ViewOp::Slice(1.into_slices())])
    );
}

#[test]
fn a_version_1_link_to_a_layout_opens() {
    let forms = [
        (r#""strided":{"shape":[2],"strides":[3],"start":1}"#, "shape [2], strides [3], start 1"),
        (
            r#""nested":{"tree":[{"length":4,"stride":1}],"start":0,"swizzle":[1,0,1]}"#,
            "Sw<1,0,1> o 0 o (4):(1)",
        ),
        (
            r#""tiled":{"shape":[3],"minor_to_major":[0],"tiles":[[null,2]],"alignment":1},
               "element":{"name":"f32","bits":32}"#,
            "f32[3]{0:T(*,2)}",
        ),
    ];
    for (form, text) in forms {
        let link = format!(r#"{{"version":1,"figure":{{"layout":{{{form}}}}}}}"#);
        assert_eq!(Figure::from_link(&link).unwrap().summary().lines().next(), Some(text));
    }
}

#[test]
fn a_bad_link_gets_a_message() {
    let cases = [
        (VERSION_1[..40].to_owned(), "cut short"),
        (VERSION_1.replace("\"version\":1", "\"version\":2"), "newer Stridewise"),
        (VERSION_1.replace("\"storage_length\":2", "\"storage_length\":1"), "does not fit"),
        (VERSION_1.replace("\"at\":1", "\"at\":7"), "no position 7"),
        (" ".repeat(2 << 20), "past the limit"),
    ];
    for (link, cause) in cases {
        let message = Figure::from_link(&link).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_manual_shows_what_is_drawn_today() {
    let tiles = Figure::Layout(Box::new(Layout::parse("f32[3,5]{1,0:T(2,2)}").unwrap()));
    for (name, figure) in
        [("transpose", chain(&[3, 4], &[ViewOp::Transpose(0, 1)])), ("tiles", tiles)]
    {
        let (drawn, path) = (figure.to_svg(), format!("../../docs/{name}.svg"));
        if std::env::var("INSTA_UPDATE").is_ok_and(|when| when == "always") {
            std::fs::write(&path, &drawn).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap().lines().eq(drawn.lines()));
    }
}
