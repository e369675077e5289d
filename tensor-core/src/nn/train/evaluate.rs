//! Running a model over a dataset without training it.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt;

use super::History;
use super::ranks::Team;
use crate::data::{Dataset, RowWise};
use crate::element::{Element, Float};
use crate::error::{Error, ErrorKind, Result};
use crate::nn::group::Purpose;
use crate::nn::loss_sum::tally_of;
use crate::nn::{BatchLoss, Confusion, Group, Mean, Measure, Mode, Tally};
use crate::shape::Shape;
use crate::storage::Storage;
use crate::structure::{PartialShape, Path, Structure, Visitor};
use crate::tensor::TensorBase;

/// How a model `M` is run and measured, and by which processes.
pub(super) struct Judge<'a, M, X, Y, P, T: Float> {
    pub(super) forward: Box<dyn Fn(&M, &X, &mut Mode) -> P + 'a>,
    pub(super) loss: Box<dyn Fn(&P, &Y, f64) -> Vec<Mean<T>> + 'a>,
    metrics: Vec<(String, Box<dyn Fn(&P, &Y, f64) -> Tally + 'a>)>,
    pub(super) team: Option<Team<X, Y>>,
}

impl<'a, M, X, Y: Structure, P, T: Float> Judge<'a, M, X, Y, P, T> {
    pub(super) fn new<L: BatchLoss<Element = T>>(
        forward: impl Fn(&M, &X, &mut Mode) -> P + 'a,
        loss: impl Fn(&P, &Y) -> L + 'a,
    ) -> Self {
        let loss = Box::new(move |predictions: &P, labels: &Y, rows| {
            loss(predictions, labels).parts(rows)
        });
        Self { forward: Box::new(forward), loss, metrics: Vec::new(), team: None }
    }

    pub(super) fn add_metric<How, V: Measure<How>>(
        &mut self,
        name: String,
        metric: impl Fn(&P, &Y) -> V + 'a,
    ) {
        let tally =
            move |predictions: &P, labels: &Y, rows| metric(predictions, labels).tally(rows);
        self.metrics.push((name, Box::new(tally)));
    }

    pub(super) fn group(&self) -> Option<&Group> {
        self.team.as_ref().map(|team| &team.group)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> + Clone {
        ["loss"].into_iter().chain(self.metrics.iter().map(|(name, _)| name.as_str()))
    }

    pub(super) fn tallies(&self) -> Tallies {
        Tallies { each: vec![Tally::default(); 1 + self.metrics.len()], rows: 0 }
    }

    /// Adds a batch to `tallies`. One that does not count gives only the number of their sums.
    pub(super) fn measure(
        &self,
        loss: Tally,
        predictions: &P,
        labels: &Y,
        counts: bool,
        tallies: &mut Tallies,
    ) -> Result<()> {
        let rows = rows_of(labels);
        tallies.rows += rows;
        let metrics =
            self.metrics.iter().map(|(_, metric)| metric(predictions, labels, rows as f64));
        for ((sum, mut tally), name) in
            tallies.each.iter_mut().zip([loss].into_iter().chain(metrics)).zip(self.names())
        {
            if !counts {
                tally.sums.fill(0.0);
            }
            sum.add(tally).map_err(|error| error.context(format_args!("metric {name:?}")))?;
        }
        Ok(())
    }

    /// The loss and the metrics over one `epoch` of `data`, in inference.
    pub(super) fn pass(&self, model: &M, data: &Dataset<(X, Y)>, epoch: usize) -> Result<Tallies> {
        let (mut tallies, mut seen) = (self.tallies(), Purpose::of("evaluation"));
        for batch in data.epoch(epoch) {
            let (mut batch, mut counts) = (batch?, true);
            if rows_of(&batch.1) == 0 {
                continue;
            }
            if let Some(team) = &self.team {
                let (shard, own) = team.divide(&batch, &mut seen)?;
                (batch, counts) = (own, shard.counts);
            }
            let predictions = (self.forward)(model, &batch.0, &mut Mode::inference());
            let loss = (self.loss)(&predictions, &batch.1, rows_of(&batch.1) as f64);
            self.measure(tally_of(&loss), &predictions, &batch.1, counts, &mut tallies)?;
        }
        tallies.pool(self.group(), seen)
    }
}

/// The loss and each metric, over the batches so far.
pub(super) struct Tallies {
    each: Vec<Tally>,
    rows: usize,
}

impl Tallies {
    /// These over all the ranks, which have `seen` the same batches.
    #[inline]
    pub(super) fn pool(mut self, group: Option<&Group>, seen: Purpose) -> Result<Self> {
        if let Some(group) = group {
            let mut sums: Vec<f64> = self.each.iter().flat_map(Tally::sums).copied().collect();
            group.total(seen, &mut sums)?;
            let places = self.each.iter_mut().flat_map(|tally| &mut tally.sums);
            places.zip(sums).for_each(|(place, sum)| *place = sum);
        }
        Ok(self)
    }

    #[inline]
    pub(super) fn finish(self, what: &str) -> Result<Vec<Tally>> {
        match self.rows {
            0 => Err(Error::message(ErrorKind::Value, format!("{what} data is empty"))),
            _ => Ok(self.each),
        }
    }
}

/// The size of the first axis of the labels' first tensor that has one.
pub(super) fn rows_of(labels: &impl Structure) -> usize {
    struct Rows(Option<usize>);

    impl Visitor for Rows {
        fn tensor<T: Element, S: Shape, K: Storage>(
            &mut self,
            _: &Path<'_>,
            x: &TensorBase<T, S, K>,
        ) {
            self.0 = self.0.or(x.sizes().first().copied());
        }

        fn other(&mut self, _: &Path<'_>, shape: PartialShape) {
            self.0 = self.0.or(shape.sizes().and_then(|sizes| *sizes.first()?));
        }
    }

    let mut rows = Rows(None);
    labels.walk(&Path::ROOT, &mut rows);
    rows.0.unwrap_or(1)
}

/// Sets up the measuring of `model` on `data`, in inference. The arguments are those of
/// [`fit`](super::fit).
///
/// ```
/// use tensor_core::nn::{evaluate, mean_squared_error, root_mean_squared_error};
/// use tensor_core::prelude::*;
///
/// let data = Dataset::from_tensor_slices((tensor![1.0, 1.0, 1.0, 1.0], tensor![2.0, 2.0, 2.0, 8.0])).batch(3);
/// let scores = evaluate(&scalar(2.0f32), &data, |w, x, _| x * w, mean_squared_error)
///     .metric("rmse", root_mean_squared_error)
///     .run()?;
/// assert_eq!(scores.to_string(), "loss 9.0000  rmse 3.0000");
/// # Ok::<(), tensor_core::Error>(())
/// ```
pub fn evaluate<'a, M, X, Y: Structure, P, T: Float, L: BatchLoss<Element = T>>(
    model: &'a M,
    data: &Dataset<(X, Y)>,
    forward: impl Fn(&M, &X, &mut Mode) -> P + 'a,
    loss: impl Fn(&P, &Y) -> L + 'a,
) -> Evaluate<'a, M, X, Y, P, T> {
    Evaluate { model, data: data.clone(), judge: Judge::new(forward, loss) }
}

/// A measuring that [`evaluate`] has set up.
#[must_use = "nothing is measured until `run` is called"]
pub struct Evaluate<'a, M, X, Y, P, T: Float> {
    model: &'a M,
    data: Dataset<(X, Y)>,
    judge: Judge<'a, M, X, Y, P, T>,
}

impl<M, X, Y, P, T: Float> fmt::Debug for Evaluate<'_, M, X, Y, P, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Evaluate").finish_non_exhaustive()
    }
}

impl<'a, M, X, Y: Structure, P, T: Float> Evaluate<'a, M, X, Y, P, T> {
    /// Adds a value to measure, as [`Fit::metric`](super::Fit::metric) does.
    pub fn metric<How, V: Measure<How>>(
        mut self,
        name: impl Into<String>,
        metric: impl Fn(&P, &Y) -> V + 'a,
    ) -> Self {
        self.judge.add_metric(name.into(), metric);
        self
    }

    /// Divides each batch among the ranks of `group`, and gives all of them the scores of the whole.
    /// Every rank needs the same weights and data.
    pub fn distributed(mut self, group: &Group) -> Self
    where
        (X, Y): RowWise,
    {
        self.judge.team = Team::of(group);
        self
    }

    /// Measures epoch 0 of the data.
    ///
    /// # Errors
    ///
    /// If the data is empty or fails, two values have one name, or another rank fails.
    pub fn run(self) -> Result<Scores> {
        let names: Vec<String> = self.judge.names().map(String::from).collect();
        let tallies = History::of("evaluate", names.clone()).and_then(|_| {
            let tallies = self.judge.pass(self.model, &self.data, 0);
            tallies.map_err(|error| error.context("evaluate"))?.finish("evaluate: the")
        });
        let tallies = match self.judge.group() {
            Some(group) => group.conclude(tallies)?,
            None => tallies?,
        };
        Ok(Scores(names.into_iter().zip(tallies).collect()))
    }
}

/// The loss and the metrics that [`evaluate`] measured. It prints as one line.
#[derive(Clone, Debug)]
pub struct Scores(Vec<(String, Tally)>);

impl Scores {
    /// The mean loss.
    #[must_use]
    #[inline]
    pub fn loss(&self) -> f64 {
        self.0[0].1.value()
    }

    /// The value of the metric `name`.
    #[must_use]
    #[inline]
    pub fn get(&self, name: &str) -> Option<f64> {
        self.tally(name).map(Tally::value)
    }

    /// The sums of the metric `name`.
    #[must_use]
    #[inline]
    pub fn tally(&self, name: &str) -> Option<&Tally> {
        self.0.iter().find(|(own, _)| own == name).map(|(_, tally)| tally)
    }

    /// The matrix of the metric `name`, if that is a [`confusion_matrix`](crate::nn::confusion_matrix).
    #[must_use]
    #[inline]
    pub fn confusion(&self, name: &str) -> Option<Confusion> {
        self.tally(name)?.confusion()
    }

    /// Each name with its value, from `loss` on.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.iter().map(|(name, tally)| (name.as_str(), tally.value()))
    }
}

impl fmt::Display for Scores {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values: Vec<String> =
            self.iter().map(|(name, value)| format!("{name} {value:.4}")).collect();
        f.write_str(&values.join("  "))
    }
}

/// The predictions of `model` for epoch 0 of `inputs`, in inference, with the batches joined.
///
/// ```
/// use tensor_core::{nn::predict, prelude::*};
///
/// let inputs = Dataset::from_tensor_slices(tensor![1.0, 2.0, 3.0]).batch(2);
/// assert_eq!(predict(&scalar(2.0f32), &inputs, |w, x, _| x * w)?, tensor![2.0, 4.0, 6.0]);
/// # Ok::<(), tensor_core::Error>(())
/// ```
///
/// # Errors
///
/// If the data is empty or fails, or the batches' predictions differ in more than their rows.
pub fn predict<M, X, P: RowWise>(
    model: &M,
    inputs: &Dataset<X>,
    forward: impl Fn(&M, &X, &mut Mode) -> P,
) -> Result<P> {
    let batches = inputs.epoch(0).map(|x| Ok(forward(model, &x?, &mut Mode::inference())));
    let joined = batches.collect::<Result<Vec<P>>>().and_then(|batches| match &batches[..] {
        [] => Err(Error::message(ErrorKind::Value, "the data is empty")),
        batches => P::join_rows(&Vec::from_iter(batches)),
    });
    joined.map_err(|error| error.context("predict"))
}
