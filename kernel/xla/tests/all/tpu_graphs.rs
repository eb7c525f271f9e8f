//! TpuGraphs files, built here array by array as the data set describes them.

use std::collections::BTreeMap;

use stridewise_files::{Npz, write_npz};
use stridewise_tensor::{Result, Tensor, s};
use stridewise_xla::TpuGraph;

/// A parameter of [2,4,16], and a reshape of it to [8,16] which two runs have laid out.
fn arrays() -> BTreeMap<&'static str, Tensor> {
    let features = Tensor::zeros([2, 140]);
    features.slice(s![.., 13]).assign(1);
    features.slice(s![.., 21..24]).assign(Tensor::from([[2, 4, 16], [8, 16, 0]]));
    features.slice(s![.., 27..29]).assign(Tensor::from([[22, 128], [24, 128]]));
    features.slice(s![.., 134..137]).assign(Tensor::from([[1, 0, 2], [1, 0, 0]]));
    features.slice(s![1, 0]).assign(1);
    let runs = Tensor::full([2, 1, 18], -1.0);
    runs.slice(s![1, 0, ..2]).assign(Tensor::from([0, 1]));
    runs.slice(s![1, 0, 6..9]).assign(Tensor::from([2, 0, 1]));
    BTreeMap::from([
        ("node_feat", features),
        ("node_opcode", Tensor::from([63, 75])),
        ("edge_index", Tensor::from([[1, 0]])),
        ("node_config_ids", Tensor::from([1])),
        ("node_config_feat", runs),
        ("config_runtime", Tensor::from([900, 700])),
    ])
}

fn open(arrays: BTreeMap<&str, Tensor>, runs: &[usize]) -> Result<TpuGraph> {
    let file = tempfile::NamedTempFile::new().unwrap();
    write_npz(file.path(), arrays)?;
    TpuGraph::read(&mut Npz::open(file.path())?, runs.iter().copied())
}

#[test]
fn both_kinds_of_padding_are_dropped() -> Result<()> {
    let graph = open(arrays(), &[0, 1])?;
    let nodes = graph
        .nodes
        .iter()
        .map(|it| format!("{} {} {:?} {:?}", it.opcode, it.dtype, it.shape, it.order));
    assert_eq!(
        Vec::from_iter(nodes),
        ["parameter f32 [2, 4, 16] [1, 0, 2]", "reshape f32 [8, 16] [1, 0]"]
    );
    let chosen = &graph.configurations[&1][0];
    assert_eq!([&chosen.output[..], &chosen.input, &chosen.kernel], [&[0, 1][..], &[2, 0, 1], &[]]);
    assert_eq!((&graph.configurations[&0][0], graph.fastest()), (&Default::default(), Some(1)));
    Ok(())
}

#[test]
fn saving_gives_back_the_arrays() -> Result<()> {
    let file = tempfile::NamedTempFile::new().unwrap();
    open(arrays(), &[0, 1])?.save(file.path())?;
    let mut saved = Npz::open(file.path())?;
    arrays()
        .into_iter()
        .try_for_each(|(name, array)| saved.read(name).map(|it| assert_eq!(it, array)))
}

#[test]
fn refusals_name_the_array() {
    let with = |name, array: Option<Tensor>| {
        let mut arrays = arrays();
        arrays.remove(name);
        arrays.extend(array.map(|array| (name, array)));
        open(arrays, &[1])
    };
    let refusals = [
        with("edge_index", None),
        with("edge_index", Some(Tensor::from([[1, 2]]))),
        with("edge_index", Some(Tensor::from([[1], [0]]))),
        with("node_config_ids", Some(Tensor::from([-1]))),
        with("node_config_ids", Some(Tensor::from([0, 1]))),
        with("node_feat", Some(Tensor::zeros([2, 139]))),
        with("config_runtime", Some(Tensor::from([900]))),
        with("config_feat", Some(Tensor::zeros([2, 24]))),
        open(arrays(), &[2]),
    ];
    insta::assert_snapshot!(refusals.map(|it| it.unwrap_err().to_string()).join("\n\n"));
}
