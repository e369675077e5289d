//! Distributed training, with threads for ranks.

use std::ops::AddAssign;
use std::sync::{Arc, Barrier, Mutex};
use std::thread;

use tensor_core::nn::*;
use tensor_core::prelude::*;
use tensor_core::{Error, ErrorKind, Result};

use crate::fit::{Batch, Weight, constant};

/// A place for each rank's values, of each type.
struct Table {
    singles: Mutex<Vec<Vec<f32>>>,
    doubles: Mutex<Vec<Vec<f64>>>,
    bytes: Mutex<Vec<Vec<u8>>>,
    barrier: Barrier,
}

struct Seat(usize, Arc<Table>);

impl Seat {
    fn sum<X: Copy + Default + AddAssign>(
        &self,
        places: &Mutex<Vec<Vec<X>>>,
        values: &mut [X],
    ) -> Result<(), TransportError> {
        places.lock().unwrap()[self.0] = values.to_vec();
        self.1.barrier.wait();
        values.fill(X::default());
        for terms in &*places.lock().unwrap() {
            assert_eq!(terms.len(), values.len());
            values.iter_mut().zip(terms).for_each(|(sum, &term)| *sum += term);
        }
        self.1.barrier.wait();
        Ok(())
    }
}

impl Collective for Seat {
    fn rank(&self) -> usize {
        self.0
    }

    fn size(&self) -> usize {
        self.1.bytes.lock().unwrap().len()
    }

    fn sum_f32(&self, values: &mut [f32]) -> Result<(), TransportError> {
        self.sum(&self.1.singles, values)
    }

    fn sum_f64(&self, values: &mut [f64]) -> Result<(), TransportError> {
        self.sum(&self.1.doubles, values)
    }

    fn broadcast(&self, bytes: &mut [u8], from: usize) -> Result<(), TransportError> {
        if from != self.0 {
            bytes.fill(0);
        }
        self.sum(&self.1.bytes, bytes)
    }
}

/// What `work` gives on each of `size` ranks, or `None` where it panics.
fn on_ranks<X: Send>(size: usize, work: impl Fn(&Group) -> X + Sync) -> Vec<Option<X>> {
    fn places<X: Clone>(size: usize) -> Mutex<Vec<Vec<X>>> {
        Mutex::new(vec![Vec::new(); size])
    }
    let (singles, doubles, bytes) = (places(size), places(size), places(size));
    let (table, work) =
        (&Arc::new(Table { singles, doubles, bytes, barrier: Barrier::new(size) }), &work);
    thread::scope(|scope| {
        let start = |rank| scope.spawn(move || work(&Group::new(Seat(rank, table.clone()))));
        Vec::from_iter((0..size).map(start)).into_iter().map(|rank| rank.join().ok()).collect()
    })
}

/// What `work` gives, which must be the same on every rank.
#[track_caller]
fn agreed<X: Send + PartialEq + std::fmt::Debug>(
    size: usize,
    work: impl Fn(&Group) -> X + Sync,
) -> X {
    let mut all = on_ranks(size, work);
    assert!(all.iter().all(|own| *own == all[0]), "the ranks differ: {all:?}");
    all.swap_remove(0).unwrap()
}

#[derive(Structure)]
struct Labels {
    class: i64,
    weight: f32,
}

/// In f64, since normalising a batch of two rows magnifies rounding a hundredfold.
#[derive(Module, Debug, PartialEq)]
struct Network {
    hidden: Dense<3, 4, f64, NoBias>,
    norm: BatchNorm<4, f64>,
    dropout: Dropout,
    output: Dense<4, 3, f64>,
    unused: Weight,
    /// Of the last batch's inputs.
    mean: State<f64, shape![]>,
    steps: State<u32, shape![]>,
}

type Rows = Tensor<f64, shape![None, 3]>;

impl Network {
    fn new(seed: u64) -> Self {
        let rng = &mut Rng::new(seed);
        let (hidden, output) = (Dense::new(rng), Dense::new(rng));
        let (norm, dropout) = (BatchNorm::new().momentum(0.5), Dropout::new(0.25));
        Self {
            hidden,
            norm,
            dropout,
            output,
            unused: scalar(1.0),
            mean: State::new(0.0),
            steps: State::new(0),
        }
    }

    fn logits(&self, x: &Rows, mode: &mut Mode) -> Rows {
        if mode.is_training() {
            self.mean.assign(x.mean(..));
            self.steps.assign(self.steps.read() + 1);
        }
        let x = self.norm.forward(&self.hidden.forward(x), mode).tanh();
        self.output.forward(&self.dropout.forward(&x, mode))
    }

    fn numbers(&self) -> Vec<f64> {
        let parts: [Tensor<f64, AnyShape>; 7] = [
            self.hidden.weight.clone().into_shape(),
            self.norm.weight.clone().into_shape(),
            self.norm.running_mean.read().into_shape(),
            self.norm.running_var.read().into_shape(),
            self.output.weight.clone().into_shape(),
            self.output.bias.clone().into_shape(),
            self.mean.read().into_shape(),
        ];
        parts.iter().flat_map(Tensor::to_vec).collect()
    }
}

/// Batches of 7, 7 and 2 rows, with weights and ignored labels. Each rank starts from its own weights
/// and seed.
fn train(
    group: &Group,
    epochs: usize,
    callback: impl Callback<Network>,
) -> Result<(Network, History)> {
    let example = |n: i64| {
        let x = Tensor::<f64, shape![3]>::random_normal(&mut Rng::new(n as u64), dims![3]) + 2.0;
        (x, Labels { class: n % 4 - 1, weight: 1.0 + n as f32 / 8.0 })
    };
    let data = Dataset::range(0..16).map(example).shuffle(16, 3).batch(7);
    let (mut model, weighted) = (Network::new(group.rank() as u64), Weighted::new().ignore(-1));
    let sgd = &mut Sgd::new(0.2).momentum(0.5).weight_decay(0.1);
    let history = fit(&mut model, sgd, &data, Network::logits, |x, y| {
        weighted.samples(&y.weight).sparse_cross_entropy(x, &y.class) * 0.5
            + x.square().mean(..) * 0.1
    })
    .distributed(group)
    .epochs(epochs)
    .seed(group.rank() as u64)
    .validation(&data)
    .metric("accuracy", |x, y| weighted.accuracy(x, &y.class))
    .metric("rows", |_, y| Tally::new([y.class.len() as f64], |sums| sums[0]))
    .callback(callback)
    .run()?;
    Ok((model, history))
}

/// Calls a function after each step.
struct AfterStep<F>(F);

impl<M, F: FnMut(&mut Run<'_, M>) -> Result<()>> Callback<M> for AfterStep<F> {
    fn after_step(&mut self, run: &mut Run<'_, M>) -> Result<()> {
        self.0(run)
    }
}

fn unbroken(size: usize) -> (Network, History) {
    agreed(size, |group| train(group, 3, AfterStep(|_: &mut Run<'_, _>| Ok(()))).unwrap())
}

#[track_caller]
fn assert_alike((model, history): &(Network, History), want: &(Network, History)) {
    let values =
        |history: &History| Vec::from_iter(history.iter().flat_map(|(_, values)| values.to_vec()));
    crate::assert_close(&model.numbers().into_tensor(), &want.0.numbers(), 1e-11);
    crate::assert_close(&values(history).into_tensor(), &values(&want.1), 1e-11);
}

#[test]
fn any_number_of_ranks_reach_the_weights_state_and_history_of_one_process() {
    let alone = unbroken(1);
    for size in [2, 3, 5] {
        let together = unbroken(size);
        assert_alike(&together, &alone);
        let (model, history) = together;
        assert_eq!((model.unused.item(), model.steps.read().item()), (1.0, 9));
        assert_eq!([history.last("rows"), history.last("val_rows")], [Some(16.0); 2]);
    }
}

#[test]
#[cfg(feature = "safetensors")]
fn a_run_resumes_from_the_leaders_file_on_any_number_of_ranks() {
    let folder = crate::fit::scratch("ranks");
    let part = |name: &str, size, epochs| {
        agreed(size, |group| {
            // No other rank may need the file, or even its folder.
            let path =
                if group.is_leader() { folder.join(name) } else { folder.join("missing/run") };
            train(group, epochs, Checkpoint::new(path).resume()).unwrap()
        })
    };
    _ = (part("same", 3, 1), part("other", 3, 1));
    assert_eq!(part("same", 3, 3), unbroken(3));
    assert_alike(&part("other", 2, 3), &unbroken(1));
}

fn messages<X>(outcomes: Vec<Option<Result<X>>>) -> Vec<String> {
    let message = |outcome: Result<X>| outcome.err().expect("every rank fails").to_string();
    outcomes.into_iter().map(|outcome| outcome.map_or("panic".into(), message)).collect()
}

#[test]
fn an_error_or_a_panic_on_one_rank_ends_the_run_on_all() {
    let failing = |fail: fn() -> Result<()>| {
        messages(on_ranks(3, |group| {
            let fails = |run: &mut Run<'_, _>| {
                if group.rank() == 1 && run.steps() == 2 { fail() } else { Ok(()) }
            };
            train(group, 3, AfterStep(fails))
        }))
    };
    let errors = failing(|| Err(Error::message(ErrorKind::Io, "the disk is full")));
    assert_eq!(errors[..2], ["fit: rank 1 failed: the disk is full", "the disk is full"]);
    let errors = failing(|| panic!("a bug"));
    assert_eq!(errors[1..], ["panic", "fit: rank 1 has ended or panicked"]);
}

#[test]
fn a_rank_that_fails_while_the_others_wait_in_a_layer_leaves_them_as_before_the_step() {
    let errors = messages(on_ranks(2, |group| {
        let x = tensor![f64: [1.0, 2.0, 3.0], [4.0, 0.0, 1.0]].into_shape::<shape![None, 3]>();
        // Rank 1 has too few inputs for its labels.
        let data = Dataset::from_tensors((x.narrow(0, 2 - group.rank(), axis![0]), x));
        let (mut model, sgd) = (Network::new(0), &mut Sgd::new(0.1));
        let outcome = fit(&mut model, sgd, &data, Network::logits, mean_squared_error)
            .distributed(group)
            .run();
        assert_eq!(model, Network::new(0));
        outcome
    }));
    assert!(
        errors[0].starts_with("fit: step 1, in epoch 1: rank 1 failed: ")
            && errors[0].ends_with(&errors[1]),
        "{errors:?}"
    );
}

#[test]
fn a_loss_that_is_not_finite_on_one_rank_is_refused_on_all_and_the_group_goes_on() {
    let weights = agreed(2, |group| {
        let (mut w, mut sgd) = (scalar(1.0), Sgd::new(0.25));
        let error = constant(&mut w, &mut sgd, &[0.0, 0.0, 0.0, f32::NAN])
            .distributed(group)
            .run()
            .unwrap_err();
        assert!(error.to_string().contains("step 2, in epoch 1: the loss is NaN"), "{error}");
        let refused = w.item();
        constant(&mut w, &mut sgd, &[0.0; 2]).distributed(group).run().unwrap();
        [refused, w.item()]
    });
    assert_eq!(weights, [0.5, 0.25]);
}

#[test]
fn ranks_with_other_batches_are_refused() {
    for targets in [&[0.0, 1.0][..], &[0.0], &[0.0; 4], &[]] {
        let errors = messages(on_ranks(2, |group| {
            let targets = if group.is_leader() { &[0.0; 2] } else { targets };
            constant(&mut scalar(1.0), &mut Sgd::new(0.25), targets).distributed(group).run()
        }));
        assert!(errors.iter().all(|error| error.contains("rank 1 is out of step")), "{errors:?}");
    }
}

#[test]
fn a_stop_on_one_rank_stops_all() {
    let (model, _) = agreed(2, |group| {
        let stops = |run: &mut Run<'_, _>| {
            if !run.is_leader() && run.steps() == 4 {
                run.stop();
            }
            Ok(())
        };
        train(group, 3, AfterStep(stops)).unwrap()
    });
    assert_eq!(model.steps.read().item(), 4);
}

#[test]
fn shared_half_and_double_weights_and_one_that_a_single_rank_reaches_get_the_whole_gradient() {
    type Mixed = (crate::variables::Tied, Tensor<bf16, shape![]>, Tensor<f64, shape![]>, Weight);
    let weights = agreed(2, |group| {
        let mut model =
            (crate::variables::Tied::new(0.0), scalar(bf16::ZERO), scalar(0.0), scalar(0.0));
        let data = Dataset::from_tensor_slices((tensor![1.0, 3.0], tensor![0.0, 0.0])).batch(2);
        let forward = |(tied, half, double, rare): &Mixed, x: &Batch, _: &mut Mode| {
            let w = &tied.a + &tied.b + half.cast::<f32>() + double.cast::<f32>();
            x * if x[0] > 2.0 { w + rare } else { w }
        };
        fit(&mut model, &mut Sgd::new(1.0), &data, forward, |y, _| y.mean(..))
            .distributed(group)
            .run()
            .unwrap();
        [model.0.b.read().item(), model.1.item().to_f32(), model.2.item() as f32, model.3.item()]
    });
    assert_eq!(weights, [-4.0, -2.0, -2.0, -1.5]);
}

#[test]
fn every_rank_gets_the_scores_of_all_the_rows() {
    let line = agreed(3, |group| {
        let data = crate::fit::batches(&[0.0, 0.0, 0.0, 0.0, 10.0]);
        let w = scalar(0.0f32);
        let run = evaluate(&w, &data, |w, x, _| x * w, mean_squared_error);
        run.metric("rmse", root_mean_squared_error).distributed(group).run().unwrap().to_string()
    });
    assert_eq!(line, "loss 20.0000  rmse 4.4721");
}

#[test]
fn a_masked_loss_counts_each_ranks_terms_and_not_its_rows() {
    let weight = agreed(2, |group| {
        let (mut w, data) = (
            scalar(0.0f32),
            Dataset::from_tensor_slices((tensor![1.0, 2.0, 6.0, 0.0], tensor![1.0, 2.0, 6.0, 0.0])),
        );
        let masked = |y: &Batch, x: &Batch| masked_mean(y, &x.greater(0.0));
        fit(&mut w, &mut Sgd::new(1.0), &data.batch(4), |w, x, _| x * w, masked)
            .distributed(group)
            .run()
            .unwrap();
        w.item()
    });
    assert!((weight + 3.0).abs() < 1e-6, "{weight}");
}
