use std::collections::{BTreeMap, HashMap};

use tensor_core::prelude::*;
use tensor_core::structure::{
    Construct, Mapper, PairVisitor, Path, Source, Structure, Visitor, VisitorMut,
};

#[derive(Module, Debug, PartialEq)]
struct Dense<T: Element, const N: usize> {
    #[module(rename = "weight")]
    w: Tensor<T, (Const<N>, Const<N>)>,
    bias: Option<Tensor<T, (Const<N>,)>>,
}

#[derive(Module, Debug, PartialEq)]
struct Scale(Inline<f32, shape![]>);

#[derive(Module, Debug, PartialEq)]
struct Net<Head> {
    layers: Vec<Dense<f32, 2>>,
    #[module(rename = "")]
    head: Head,
    extra: HashMap<String, Tensor<i32, (Dyn,)>>,
    #[module(skip)]
    rate: f32,
}

#[derive(Module)]
struct Tree {
    value: Tensor<f32, shape![]>,
    children: Vec<Tree>,
}

fn net() -> Net<(Scale, [Scale; 1])> {
    let layer = |bias| Dense { w: Tensor::ones(), bias };
    Net {
        layers: vec![layer(None), layer(Some(tensor![2.0, 3.0]))],
        head: (Scale(Inline::new(4.0)), [Scale(Inline::new(5.0))]),
        extra: ["z", "a.b"].map(|key| (key.to_owned(), tensor![7].into_shape())).into(),
        rate: 0.5,
    }
}

const KEYS: [&str; 7] =
    ["layers.0.weight", "layers.1.weight", "layers.1.bias", "0.0", "1.0.0", "extra.a.b", "extra.z"];

/// Notes each path it meets, zeroes what it may change, and gives zeros for the keys it holds.
#[derive(Default)]
struct Probe {
    met: Vec<String>,
    keys: Vec<&'static str>,
}

impl Visitor for Probe {
    fn tensor<T: Element, S: Shape, K: Storage>(&mut self, path: &Path, _: &TensorBase<T, S, K>) {
        self.met.push(path.to_string());
    }
}

impl Mapper for Probe {
    fn tensor<T: Element, S: Shape>(&mut self, path: &Path, x: &Tensor<T, S>) -> Tensor<T, S> {
        self.met.push(path.to_string());
        x.zeros_like()
    }
}

impl VisitorMut for Probe {
    fn tensor<T: Element, S: Shape>(&mut self, path: &Path, x: &mut Tensor<T, S>) {
        *x = Mapper::tensor(self, path, x);
    }
}

impl PairVisitor for Probe {
    fn pair<T: Element, S: Shape>(&mut self, _: &Path, x: &mut Tensor<T, S>, y: &Tensor<T, S>) {
        *x = y.clone();
    }
}

impl Source for Probe {
    fn keys(&self) -> impl Iterator<Item = &str> {
        self.keys.iter().copied()
    }

    fn tensor<T: Element, S: Shape>(&mut self, path: &Path) -> Option<Tensor<T, S>> {
        let key = path.to_string();
        if !self.keys.contains(&key.as_str()) {
            self.met.push(key);
            return None;
        }
        [&[][..], &[1], &[2], &[2, 2]]
            .into_iter()
            .find_map(|sizes| Tensor::<T, AnyShape>::zeros_of(sizes).try_into_shape().ok())
    }
}

fn paths(structure: &impl Structure) -> Vec<String> {
    let mut probe = Probe::default();
    structure.walk(&Path::ROOT, &mut probe);
    probe.met
}

#[test]
fn paths_follow_fields_positions_and_sorted_keys() {
    assert_eq!(paths(&net()), KEYS);
    let leaf = Tree { value: scalar(1.0), children: vec![] };
    let tree = Tree { value: scalar(0.0), children: vec![leaf] };
    assert_eq!(paths(&tree), ["value", "children.0.value"]);
}

#[test]
fn mapping_and_changing_meet_the_same_tensors_and_keep_skipped_fields() {
    let (mut mapper, mut changer, mut changed) = (Probe::default(), Probe::default(), net());
    let mapped = net().map_tensors(&Path::ROOT, &mut mapper);
    changed.walk_mut(&Path::ROOT, &mut changer);
    assert_eq!((mapper.met, changer.met), (paths(&net()), paths(&net())));
    assert_eq!((mapped.rate, mapped.head.0.0.item()), (0.5, 0.0));
    assert_eq!(mapped, changed);
}

#[test]
fn two_modules_are_walked_in_step_unless_their_parts_differ() {
    let mut zeros = net().map_tensors(&Path::ROOT, &mut Probe::default());
    zeros.walk_with(&net(), &Path::ROOT, &mut Probe::default()).unwrap();
    assert_eq!(zeros, net());

    zeros.layers[1].bias = None;
    let error = zeros.walk_with(&net(), &Path::ROOT, &mut Probe::default()).unwrap_err();
    let expected = "the structures differ at `layers.1.bias`: one is `Some` and another is `None`";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn keys_give_the_lengths_options_and_map_entries_of_a_constructed_module() {
    let mut source = Probe { keys: KEYS.into(), ..Probe::default() };
    let made = Net::construct(&Path::ROOT, &mut source);
    let zeros = net().map_tensors(&Path::ROOT, &mut Probe::default());
    assert_eq!(made, Some(Net { rate: 0.0, ..zeros }));
}

#[test]
fn construction_asks_for_every_missing_tensor() {
    let mut source = Probe { keys: vec!["a.1.bias", "ab.0.bias"], ..Probe::default() };
    assert!(BTreeMap::<String, Vec<Dense<f32, 2>>>::construct(&Path::ROOT, &mut source).is_none());
    assert_eq!(source.met, ["a.0.weight", "a.1.weight", "ab.0.weight"]);
}

#[test]
fn a_huge_index_in_a_key_does_not_set_a_length() {
    let mut source = Probe { keys: vec!["999999999999.weight"], ..Probe::default() };
    assert!(Vec::<Dense<f32, 2>>::construct(&Path::ROOT, &mut source).is_none());
    assert!(source.met.len() < 2000);
}

#[test]
fn a_variable_is_changed_for_all_its_holders_but_copied_for_none() {
    let mut held = (Variable::new([1, 2]),);
    let other = held.0.clone();
    held.map_tensors(&Path::ROOT, &mut Probe::default()).0.assign([5, 6]);
    assert_eq!(other.read(), tensor![1, 2]);
    held.walk_mut(&Path::ROOT, &mut Probe::default());
    assert_eq!(other.read(), tensor![0, 0]);
}
