//! Watching a script changes nothing, and says truly where each copied element came from.

use stridewise_script::{Journal, Origin, run, watch};
use stridewise_tensor::Device;

const START: &str = "x = (torch.arange(12.) + 100).view(3, 4).T\n";

fn watched(lines: &str) -> Journal {
    watch(1 << 20, &format!("{START}{lines}"))
}

#[test]
fn each_slot_of_a_copy_holds_what_its_source_did() {
    for (copy, unexplained) in [
        ("x.contiguous()", 0),
        ("x.clone()", 0),
        ("x.long()", 0),
        ("x.flip(1)", 0),
        ("x.repeat(2, 1)", 0),
        ("x[[3, 0, 3]]", 0),
        ("x[x > 105]", 0),
        ("x.gather(0, torch.tensor([[2, 0, 1]]))", 0),
        ("torch.cat([x, x * 2], 1)", 0),
        ("F.pad(x, (1, 0), value=101)", 4),
    ] {
        let journal = watched(&format!("y = {copy}"));
        let last = journal.moves.last().unwrap();
        assert_eq!((last.origin, &journal.error), (Origin::Copy, &None), "{copy}");
        let contents = |storage: usize| journal.storages[storage].versions[0].1.to_vec::<f64>();
        let (values, sources) =
            (contents(last.result.storage), &journal.storages[last.result.storage].sources);
        let is_true = |(value, source): (&f64, &Option<(usize, i64)>)| {
            source.is_some_and(|(storage, offset)| contents(storage)[offset as usize] == *value)
        };
        let explained = values.iter().zip(sources).filter(|&pair| is_true(pair)).count();
        assert_eq!(
            [explained, sources.iter().flatten().count()],
            [values.len() - unexplained; 2],
            "{copy}"
        );
        let plain = run(&format!("{START}y = {copy}"), &Device::cpu());
        assert_eq!(plain.tensors["y"].storage().to_vec::<f64>(), values);
    }
}

#[test]
fn every_form_of_write_is_one_move_and_one_version() {
    for write in ["x += 1", "x.add_(1)", "x[:] = x + 1", "torch.add(x, 1, out=x)", "x[...] += 1"] {
        let journal = watched(write);
        let writes =
            Vec::from_iter(journal.moves.iter().filter(|step| step.origin == Origin::InPlace));
        assert_eq!(writes.len(), 1, "{write}");
        let versions = &journal.storages[writes[0].result.storage].versions;
        assert_eq!(Vec::from_iter(versions.iter().map(|(_, all)| all.get(0))), [100.0, 101.0]);
    }
}

#[test]
fn a_refusal_names_the_slot_that_both_sides_use() {
    for write in
        ["x[1:] += x[:-1]", "x[1:] = x[:-1]", "x[1:].mul_(x[:-1])", "x[0].expand(2, 3).add_(1)"]
    {
        let refusal = watched(write).refusal.expect(write);
        let (written, collision) = (&refusal.destination.layout, refusal.collision);
        let other = collision.input.as_ref().unwrap_or(written).offset_of(&collision.other);
        assert_eq!([written.offset_of(&collision.written), other], [collision.offset; 2]);
    }
    assert!(watched("x += x[:2]").refusal.is_none());
}

#[test]
fn a_write_through_a_mask_or_positions_says_which_slots_it_reached() {
    for (write, offsets) in [
        ("x[x > 109] = 0", Some(vec![10, 11])),
        ("x[[0], [1]] += 1", Some(vec![4])),
        ("x.masked_fill_(x > 109, 0)", Some(vec![10, 11])),
        ("x.scatter_(0, torch.tensor([[3]]), 7)", Some(vec![3])),
        ("x[1] = 0", None),
    ] {
        assert_eq!(watched(write).moves.last().unwrap().picked, offsets, "{write}");
    }
}

#[test]
fn our_limits_are_told_from_mistakes() {
    use stridewise_script::Blame::{self, *};
    for (line, blame) in [
        ("x.median()", OurLimit),
        ("torch.zeros(2, dtype=torch.complex128)", OurLimit),
        ("torch.zeros(2000, 2000).sum().item()", OurLimit),
        ("def rows(): yield x", OurLimit),
        ("F.pad(x, (1, 1), 'reflect')", OurLimit),
        ("x.trasnpose(0, 1)", Unknown),
        ("x[1:] += x[:-1]", Race),
        ("x.view(12)", Mistake),
        ("x @ x  # past the limit", Mistake),
    ] {
        assert_eq!(Blame::of(&watched(line).error.unwrap()), blame, "{line}");
    }
}

#[test]
fn advice_is_in_python() {
    for (source, advice) in [
        ("y = torch.ones(2, requires_grad=True)\ny += 1", "y = y + b"),
        ("x = torch.arange(4)\nx /= 2", "x = x / 2"),
        ("x = torch.ones(2, 3)\nx @ x", "a @ b.mT"),
        ("1 - (torch.ones(2) > 0)", "write ~mask"),
        ("torch.ones(2, 2).double() @ torch.ones(2, 2)", "float()"),
    ] {
        let message = stridewise_script::watch(1 << 20, source).error.unwrap().to_string();
        assert!(message.contains(advice), "{message}");
        assert!(!["&", "Tensor::", "!mask"].iter().any(|rust| message.contains(rust)), "{message}");
    }
}

#[test]
fn a_function_shows_its_calls_and_the_library_only_its_result() {
    let journal = watched(
        "def turn(t):\n    return t.flip(0).T\nlayer = nn.Linear(4, 2)\n\
         y = layer(turn(x))\nz = np.rot90(y.detach().numpy()).ravel()",
    );
    let calls =
        Vec::from_iter(journal.moves[4..].iter().map(|it| it.call.split('(').next().unwrap()));
    assert_eq!(calls, [".flip", ".T", "F.linear", ".detach", ".numpy", "rot90", ".ravel"]);
}
