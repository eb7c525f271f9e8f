//! The application, driven by clicks and a pointer.

use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use stridewise_app::{App, Report};
use stridewise_figure::{Figure, Strides};

type Window = Harness<'static, (App, Report)>;

/// Opens `link` and waits until nothing moves, which fails if the app never stops repainting.
fn open(link: &str) -> Window {
    let builder =
        Harness::builder().with_size([760.0, 900.0]).with_step_dt(0.1).with_max_steps(100);
    let state = (App::open(link, true), Report::default());
    let mut window = builder.build_ui_state(|ui, (app, report)| *report = app.ui(ui), state);
    window.run();
    window
}

fn open_matrix() -> Window {
    open(&Figure::Strides(Strides::counting(&[2, 3]).unwrap()).to_link())
}

fn click(window: &mut Window, labels: &[&str]) {
    for label in labels {
        window.get_by_label(label).click();
        window.run();
    }
}

/// Hovers over the highest place where `text` is painted, and returns the readout.
fn hover(window: &mut Window, text: &str) -> String {
    let places = window.output().shapes.iter().filter_map(|clipped| match &clipped.shape {
        egui::Shape::Text(shape) if shape.galley.text() == text => {
            Some(shape.visual_bounding_rect().center())
        }
        _ => None,
    });
    let highest = places.min_by(|a, b| a.y.total_cmp(&b.y)).unwrap();
    window.hover_at(highest);
    window.run();
    window.state().1.readout.clone()
}

#[test]
fn a_permute_changes_an_elements_index_but_not_its_offset() {
    let mut window = open_matrix();
    assert_eq!(
        hover(&mut window, "12"),
        "[0, 2]: offset = start + Σ index·stride = 0 + 0·3 + 2·1 = 2"
    );
    click(&mut window, &["permute([1, 0])"]);
    assert_eq!(
        hover(&mut window, "12"),
        "[2, 0]: offset = start + Σ index·stride = 0 + 2·1 + 0·3 = 2"
    );
}

#[test]
fn a_copy_is_announced_and_can_be_undone() {
    let mut window = open_matrix();
    click(&mut window, &["permute([1, 0])", "reshape", "reshape([6]) copies"]);
    assert!(hover(&mut window, "12").ends_with("0 + 4·1 = 4"));
    click(&mut window, &["undo", "undo"]);
    assert_eq!(window.state().0.figure(), open_matrix().state().0.figure());
}

#[test]
fn a_step_taken_from_an_earlier_stage_replaces_the_later_ones() {
    let mut window = open_matrix();
    click(&mut window, &["permute([1, 0])", "x", "slice", "slice((.., (..).step(-1)))"]);
    assert!(hover(&mut window, "13").ends_with("2 + 1·3 + 2·(-1) = 3"));
}

#[test]
fn a_refused_view_shows_the_librarys_error() {
    let mut window = open_matrix();
    click(&mut window, &["permute([1, 0])", "more", "view([-1])"]);
    assert!(window.query_by_label_contains("view([-1]) needs a copy").is_some());
}

#[test]
fn every_rank_can_be_started_from() {
    let mut window = open("");
    for (shape, last) in [
        ("[]", "[]:"),
        ("[12]", "[11]:"),
        ("[2, 3, 4]", "[1, 2, 3]:"),
        ("[2, 2, 2, 3]", "[1, 1, 1, 2]:"),
    ] {
        click(&mut window, &[shape, "slice", "reshape", "more", "permute"]);
        assert!(window.state().1.readout.starts_with(last));
    }
}

#[test]
fn a_damaged_link_gets_a_message_and_an_example() {
    let window = open("%7B%22version");
    assert!(window.query_by_label_contains("this link is damaged").is_some());
    assert!(!window.state().1.readout.is_empty());
}
