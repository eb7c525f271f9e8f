use judge::*;

use super::answer;

use answer::Module;

/// Grows a tree from the top, so that each path is known as it is made.
fn grow(case: &mut Case, path: &str, depth: usize, paths: &mut Vec<String>) -> Module {
    let parameters =
        Vec::from_iter(["weight", "bias"].map(String::from).into_iter().take(case.below(3)));
    paths.extend(parameters.iter().map(|name| format!("{path}{name}")));
    let names = ["left", "right"].into_iter().take(case.below(depth.min(2) + 1));
    let child =
        |name: &str| (name.to_owned(), grow(case, &format!("{path}{name}."), depth - 1, paths));
    Module { parameters, children: names.map(child).collect(), is_training: true }
}

pub fn check(case: &mut Case) -> Verdict {
    let mut paths = Vec::new();
    let mut module = grow(case, "", 3, &mut paths);
    same(call!(case, named_parameters(&module)), paths)?;
    for is_training in [false, true] {
        call!(case, set_training(&mut module, is_training));
        let is_left = format!("{module:?}").contains(&format!("is_training: {}", !is_training));
        require(!is_left, "Some module still has the old mode.")?;
    }
    Ok(())
}
