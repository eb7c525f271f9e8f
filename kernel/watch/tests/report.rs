//! The report on a record that the Python package made of `program.txt`.

use serde_json::{Value, json};
use stridewise_figure::{Figure, Link, Pick, Scene, Shape, View, Views};
use stridewise_watch::{Kind, Record};

const RECORD: &str = include_str!("record.json");

fn record() -> Record {
    Record::parse(RECORD).unwrap()
}

fn edited(edit: impl FnOnce(&mut Value)) -> String {
    let mut record = serde_json::from_str(RECORD).unwrap();
    edit(&mut record);
    record.to_string()
}

#[test]
fn the_bytes_follow_from_the_programs_shapes() {
    let report = record().report();
    let copies = report.copies.iter().map(|it| (it.place.own.line, it.kind, it.count, it.bytes));
    let expected = [
        (16, Kind::Join, 1, 128 * 64 * 4),
        (9, Kind::Layout, 3, 3 * 64 * 32 * 4),
        (10, Kind::Layout, 1, 64 * 64 * 4),
        (16, Kind::Cast, 1, 64 * 64 * 2),
        (5, Kind::Layout, 1, 256 * 4),
        (6, Kind::Layout, 1, 256 * 4),
        (6, Kind::Layout, 1, 256 * 4),
    ];
    assert_eq!(Vec::from_iter(copies), expected);
}

#[test]
fn the_report_in_words() {
    insta::assert_snapshot!(record().report());
}

#[test]
fn a_cure_needs_every_later_step() {
    let cure = |json: &str| Record::parse(json).unwrap().report().copies[2].cure.clone();
    assert!(cure(RECORD).unwrap().starts_with("drop this contiguous()"));
    let after = |steps: &[Value]| steps.iter().position(|it| it["op"] == "contiguous").unwrap() + 1;
    let unknown_reader = edited(|record| {
        let at = after(record["steps"].as_array().unwrap());
        record["steps"][at]["op"] = json!("cholesky");
    });
    let broken_off = edited(|record| {
        let steps = record["steps"].as_array_mut().unwrap();
        let gone = steps.remove(after(steps))["number"].clone();
        record["tallies"].as_array_mut().unwrap().retain(|it| it["step"] != gone);
    });
    for json in [unknown_reader, broken_off] {
        assert!(cure(&json).is_none_or(|it| !it.starts_with("drop")));
    }
}

#[test]
fn a_record_of_another_release_is_refused() {
    let damages: [fn(&mut Value); 4] = [
        |it| it["version"] = json!(2),
        |it| it["sites"] = json!([]),
        |it| it["storages"] = json!({}),
        |it| it["tallies"][0]["copy"] = json!(9),
    ];
    for damage in damages {
        assert!(Record::parse(&edited(damage)).unwrap_err().to_string().contains("one release"));
    }
}

#[test]
fn source_and_names_stay_text_in_the_page() {
    let record = Record::parse(&RECORD.replace("<stdin>", "<i>'\\\"")).unwrap();
    let report = record.report();
    let figure = record.figure(&report).map(Figure::Copies);
    let page = report.to_html("</title><i>", figure.as_ref(), "").unwrap();
    assert!(page.contains("&lt;b&gt;\"&amp;amp;") && page.contains("&lt;/script&gt;"));
    assert!(["<i>", "<b>", "</script>", "<img src=x"].iter().all(|tag| !page.contains(tag)));
}

#[test]
fn each_row_opens_a_chain_and_fits_a_phone() {
    let record = record();
    let copies = record.figure(&record.report()).unwrap();
    for (at, row) in copies.rows.iter().enumerate() {
        let storage = &copies.storages[row.storage];
        assert!(storage.born <= Some(at) && storage.freed.is_none_or(|it| it > at), "{row:?}");
    }
    let figure = Figure::Copies(copies.clone());
    assert_eq!(Link::to(figure.clone()).to_string().parse::<Link>().unwrap().figure, figure);
    let scene = Scene::new(&figure).unwrap();
    for width in [320.0, 720.0] {
        let mut view = View::at(0.0);
        view.width = width;
        let drawing = scene.draw(view);
        for shape in &drawing.shapes {
            if let Shape::Fill { rect, .. } = shape {
                assert!(rect.corner[0] >= 0.0 && rect.at([1.0; 2])[0] <= width, "{rect:?}");
            }
        }
        let mut picks = Vec::from_iter((0..drawing.size[1] as u16).step_by(5).filter_map(|y| {
            view.pointer = Some([100.0, y.into()]);
            scene.draw(view).pick
        }));
        picks.dedup();
        assert_eq!(picks, Vec::from_iter((0..copies.rows.len()).map(Pick::Row)));
    }
    for row in copies.rows {
        let summary = Figure::Views(Views::Chain(row.chain.unwrap())).summary();
        assert_eq!(
            summary.contains("is a copy"),
            row.words.contains("copies (layout)"),
            "{summary}"
        );
    }
}
