//! What a layout answers without listing its elements, against the list of its elements.

use std::collections::{BTreeMap, BTreeSet};

use crate::common::{layouts, parsed, seeded, tiled_parts, tiled_text};
use proptest::prelude::*;
use stridewise_layout::{Layout, Outcome, Undetermined, indices};

use crate::common;

fn by_offset(layout: &Layout) -> BTreeMap<i64, BTreeSet<Vec<usize>>> {
    let mut stored = BTreeMap::<_, BTreeSet<_>>::new();
    for index in indices(layout.shape()) {
        stored.entry(layout.offset_of(&index)).or_default().insert(index.to_vec());
    }
    stored
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn the_inverse_map_inverts(layout in layouts()) {
        let mut stored = by_offset(&layout);
        for offset in -2..layout.size() as i64 + 2 {
            let mut found: Vec<_> = layout.indices_at(offset).map(|i| i.unwrap().to_vec()).collect();
            found.sort();
            prop_assert_eq!(found, Vec::from_iter(stored.remove(&offset).unwrap_or_default()));
        }
        prop_assert!(stored.is_empty());
    }

    #[test]
    fn the_tenants_of_a_slot_are_those_stored_there(layout in layouts()) {
        let (stored, mut overlaps) = (by_offset(&layout), false);
        for offset in 0..layout.size() as i64 {
            let Ok(aliases) = layout.aliases(offset, 99) else { continue };
            let expected = stored.get(&offset).cloned().unwrap_or_default();
            prop_assert!(aliases.indices.iter().all(|index| expected.contains(&index[..])));
            prop_assert_eq!(aliases.indices.len() * aliases.repeats as usize, expected.len());
            overlaps |= aliases.indices.len() > 1;
        }
        prop_assert_eq!(layout.has_overlap(), overlaps);
        prop_assert_eq!(layout.has_holes() || layout.is_padded(), stored.len() < layout.size() as usize);
    }

    #[test]
    fn the_levels_lead_from_a_flat_array_to_the_layout(layout in layouts()) {
        let levels = layout.levels();
        let last = &levels[levels.len() - 1].layout;
        prop_assert!(levels[0].layout.offsets().eq(0..layout.count() as i64));
        prop_assert!(indices(layout.shape()).all(|index| last.offset_of(&index) == layout.offset_of(&index)));
        prop_assert_eq!(last.size(), layout.size());
    }

    #[test]
    fn without_padding_the_size_is_the_highest_offset_plus_one(layout in layouts()) {
        let end = layout.offsets().max().map_or(0, |highest| highest as u64 + 1);
        prop_assert!(layout.size() == end || (layout.is_padded() && layout.size() > end));
    }

    #[test]
    fn overlap_is_found_exactly_where_it_is(layout in layouts()) {
        match layout.overlap().unwrap() {
            Some([a, b]) => prop_assert!(a != b && layout.offset_of(&a) == layout.offset_of(&b)),
            None => prop_assert_eq!(by_offset(&layout).len() as u64, layout.count()),
        }
    }

    #[test]
    fn holes_are_counted(layout in layouts()) {
        let unused = layout.size() - by_offset(&layout).len() as u64;
        if let Some((_, text)) = layout.explain().topics().find(|(topic, _)| *topic == "holes") {
            let truths = [format!("No index leads to {unused} slot"), "No index leads to some".into()];
            let is_true = truths.iter().any(|truth| text.starts_with(truth));
            prop_assert!(if unused == 0 { text.starts_with("None") } else { is_true }, "{text}");
        }
    }

    #[test]
    fn a_difference_is_found_exactly_where_there_is_one(a in layouts(), b in layouts()) {
        let Ok(answer) = a.difference(&b) else {
            prop_assert_ne!(a.shape().len(), b.shape().len());
            return Ok(());
        };
        let differs = |index: &[usize]| b.try_offset_of(index).is_ok_and(|at| at != a.offset_of(index));
        match answer.unwrap() {
            Some(index) => prop_assert!(differs(&index)),
            None => prop_assert!(!indices(a.shape()).any(|index| differs(&index))),
        }
    }

    #[test]
    fn strides_are_given_exactly_when_they_exist(layout in layouts()) {
        let offsets: Vec<_> = layout.offsets().collect();
        match layout.to_strided() {
            Ok(strided) => prop_assert_eq!(Vec::from_iter(strided.offsets()), offsets),
            Err(_) => prop_assert!(!common::strides_exist(&offsets, layout.shape())),
        }
    }

    #[test]
    fn a_reshape_is_a_view_exactly_when_strides_exist(
        layout in layouts().prop_filter("has elements", |layout| layout.count() > 0),
        choices in prop::collection::vec(0_usize..100, 0..4),
    ) {
        let offsets: Vec<_> = layout.offsets().collect();
        let shape = common::factored(offsets.len(), &choices);
        match layout.reshape(&Vec::from_iter(shape.iter().map(|&n| n as i64))).unwrap() {
            Outcome::View(view) => prop_assert_eq!(Vec::from_iter(view.offsets()), offsets),
            Outcome::Copy { .. } => prop_assert!(!common::strides_exist(&offsets, &shape)),
        }
    }

    #[test]
    fn no_order_wastes_less_than_the_best((shape, order, tiles) in tiled_parts()) {
        let layout = parsed(tiled_text(&shape, &order, &tiles));
        let orders = indices(&vec![shape.len(); shape.len()]);
        let others = orders.filter_map(|order| Layout::parse(&tiled_text(&shape, &order, &tiles)).ok());
        let best = layout.padding().map_or(layout.count(), |padding| padding.best.size());
        prop_assert_eq!(Some(best), others.map(|other| other.size()).min());
    }
}

#[test]
fn a_hard_subset_sum_is_undetermined() {
    // Conway and Guy's sequence gives strides of like size, of which no two subsets have one sum.
    let mut terms = vec![0_i64, 1];
    for n in 1..40_usize {
        terms.push(2 * terms[n] - terms[n - (2.0 * n as f64).sqrt().round() as usize]);
    }
    let strides: Vec<_> = terms[..40].iter().map(|term| terms[40] - term).collect();
    let layout = parsed(format!("shape={:?}, strides={strides:?}", [2; 40]));
    assert_eq!(layout.overlap(), Err(Undetermined));
    assert!(layout.explain().to_string().contains("undetermined"));
}

#[test]
fn a_huge_broadcast_is_searched_lazily() {
    let layout = parsed("(1000000000000,3):(0,1)".into());
    let found: Vec<_> = layout.indices_at(2).take(2).map(|index| index.unwrap().to_vec()).collect();
    assert_eq!(found, [[0, 2], [1, 2]]);
}
