//! `stridewise eval`, against PyTorch's stored answers.

use serde_json::Value;

use crate::common::{cases, json, run};

fn numbers(list: &Value) -> Vec<f64> {
    let number = |value: &Value| match value {
        Value::String(word) => word.parse().unwrap(),
        Value::Bool(truth) => f64::from(*truth),
        _ => value.as_f64().unwrap(),
    };
    list.as_array().unwrap().iter().map(number).collect()
}

fn are_close(ours: &Value, theirs: &Value) -> bool {
    if theirs.as_array().unwrap().iter().all(Value::is_i64) && ours[0].is_i64() {
        return ours == theirs;
    }
    let (ours, theirs) = (numbers(ours), numbers(theirs));
    let scale = theirs
        .iter()
        .filter(|value| value.is_finite())
        .fold(1.0, |scale, value| value.abs().max(scale));
    let is_close = |(a, b): (&f64, &f64)| {
        a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= 2e-5 * scale
    };
    ours.len() == theirs.len() && ours.iter().zip(&theirs).all(is_close)
}

fn ask_every_case(device: &str) {
    for case in cases("programs") {
        let answer = json(&["eval", "-", "--device", device], case["source"].as_str().unwrap());
        let is_double =
            ["double", "float64", "np."].iter().any(|it| case["source"].to_string().contains(it));
        if is_double && answer.as_ref().is_err_and(|error| error.contains("no f64 on gpu")) {
            continue;
        }
        assert_eq!(answer.is_err(), case["error"] == true, "{}: {answer:?}", case["id"]);
        let Ok(answer) = answer else { continue };
        for (name, expected) in case["expect"].as_object().unwrap() {
            let ours = &answer["tensors"][name];
            for (field, theirs) in expected.as_object().unwrap() {
                let agrees = match field.as_str() {
                    "values" | "grad" => are_close(&ours[field], theirs),
                    "shares_x" => *theirs == (ours["storage"] == answer["tensors"]["x"]["storage"]),
                    "strides" => {
                        let mut lengths = numbers(&expected["shape"]).into_iter().enumerate();
                        lengths.all(|(axis, length)| {
                            length <= 1.0 || ours[field][axis] == theirs[axis]
                        })
                    }
                    _ => ours[field] == *theirs,
                };
                assert!(agrees, "{}: {name}'s {field} is not {theirs} in {ours}", case["id"]);
            }
        }
    }
}

#[test]
fn every_case_on_the_reference() {
    ask_every_case("reference");
}

#[test]
fn every_case_on_the_cpu() {
    ask_every_case("cpu");
}

#[cfg(feature = "gpu")]
#[test]
fn every_case_on_the_gpu() {
    ask_every_case("gpu");
}

#[cfg(feature = "gpu")]
#[test]
fn a_bad_index_on_the_gpu_is_blamed_on_its_own_line() {
    let source = "x = torch.ones(3)\ny = x.gather(0, torch.tensor([3]))\nz = x + 1";
    let message = run(&["eval", "-", "--device", "gpu"], source).unwrap_err();
    assert!(message.contains("line 2") && message.contains("position 3"), "{message}");
}

#[test]
fn the_manuals_example_is_what_it_prints() {
    let manual = include_str!("../../../../docs/eval.md").replace('\r', "");
    let block = |fence: &str| manual.split(fence).nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(run(&["eval", "-"], block("```python\n")).unwrap(), block("```text\n"));
}

#[test]
fn a_huge_view_is_described_but_not_listed() {
    let answer = json(&["eval", "-"], "x = torch.ones(1).expand(10**6, 10**6)").unwrap();
    assert_eq!(
        (&answer["tensors"]["x"]["strides"][0], &answer["tensors"]["x"]["values"]),
        (&0.into(), &Value::Null)
    );
    assert_eq!(answer["lines"][0]["results"][0]["origin"], "new");
}

#[test]
fn a_missing_file_is_named() {
    assert!(run(&["eval", "absent.py"], "").unwrap_err().contains("could not read absent.py"));
}
