//! `RNN`, `GRU` and `LSTM`. The inputs of all steps are multiplied at once, and a loop does the rest.

use super::*;

/// An activation, and its alpha and beta.
#[derive(Clone, Copy)]
struct Activation(for<'b> fn(Wire<'b>, f64, f64) -> Wire<'b>, [f64; 2]);

/// One direction of a layer.
struct Cell {
    /// 1, 3 or 4, which tells the three operators apart.
    gates: usize,
    hidden: usize,
    activations: Vec<Activation>,
    clip: Option<f64>,
    resets_late: bool,
    couples_gates: bool,
}

fn activations(n: &Node<'_>, defaults: &[&str], directions: usize) -> Lowered<Vec<Activation>> {
    let listed =
        n.attribute("activations").map(|own| own.texts.iter().map(|name| name.to_lowercase()));
    let names: Vec<_> = listed.map_or_else(
        || defaults.repeat(directions).into_iter().map(String::from).collect(),
        Vec::from_iter,
    );
    require(names.len() >= defaults.len() * directions, "it lists too few activations")?;
    let [mut alphas, mut betas] = ["activation_alpha", "activation_beta"]
        .map(|name| n.attribute(name).into_iter().flat_map(|own| &own.floats));
    let activation = |name: &String| {
        let Activation(function, [alpha, beta]) = match &**name {
            "relu" => return Ok(Activation(|x, _, _| x.relu(), [0.0; 2])),
            "tanh" => return Ok(Activation(|x, _, _| x.tanh(), [0.0; 2])),
            "sigmoid" => return Ok(Activation(|x, _, _| x.sigmoid(), [0.0; 2])),
            "softsign" => return Ok(Activation(|x, _, _| x / (x.abs() + 1.0), [0.0; 2])),
            "softplus" => return Ok(Activation(|x, _, _| x.unary(UnaryOp::Softplus), [0.0; 2])),
            "affine" => Activation(|x, a, b| x * a + b, [1.0, 0.0]),
            "scaledtanh" => Activation(|x, a, b| (x * b).tanh() * a, [1.0, 1.0]),
            "hardsigmoid" => Activation(|x, a, b| (x * a + b).clip(0.0, 1.0), [0.2, 0.5]),
            "leakyrelu" => Activation(|x, a, _| x.binary(BinaryOp::LeakyRelu, a), [0.01, f64::NAN]),
            "thresholdedrelu" => Activation(|x, a, _| x.greater(a).select(x, 0.0), [1.0, f64::NAN]),
            "elu" => Activation(|x, a, _| elementwise::elu(x, a), [1.0, f64::NAN]),
            _ => return n.lacks(format_args!("the activation `{name}`")),
        };
        // Each takes from the lists only what it has a use for.
        let beta = (!beta.is_nan()).then(|| betas.next()).flatten().map_or(beta, |&own| own.into());
        Ok(Activation(function, [alphas.next().map_or(alpha, |&own| own.into()), beta]))
    };
    names.iter().map(activation).collect()
}

impl Cell {
    fn activate<'b>(&self, which: usize, x: Wire<'b>) -> Wire<'b> {
        let Activation(function, [alpha, beta]) = self.activations[which];
        function(
            self.clip.filter(|_| which < 2).map_or(x, |bound| x.clip(-bound, bound)),
            alpha,
            beta,
        )
    }

    /// So many gates from `first`, along the last axis.
    fn part<'b>(&self, x: Wire<'b>, first: usize, count: usize) -> Wire<'b> {
        x.narrow(x.rank().saturating_sub(1), first * self.hidden, count * self.hidden)
    }

    /// What each step needs besides its input: the recurrent weights, and a GRU's last bias or an
    /// LSTM's peepholes.
    fn weights<'a>(&self, recurrent: Wire<'a>, other: Option<Wire<'a>>) -> Vec<Wire<'a>> {
        match self.gates {
            3 => vec![self.part(recurrent, 0, 2), self.part(recurrent, 2, 1)],
            _ => vec![recurrent],
        }
        .into_iter()
        .chain(other)
        .collect()
    }

    /// The next state, from the input's share of the gates.
    fn step<'b>(&self, input: Wire<'b>, state: &[Wire<'b>], weights: &[Wire<'b>]) -> Vec<Wire<'b>> {
        let (h, product) = (state[0], state[0].matmul(weights[0]));
        if self.gates == 1 {
            return vec![self.activate(0, product + input)];
        } else if self.gates == 3 {
            let gates = self.activate(0, product + self.part(input, 0, 2));
            let [update, reset] = [0, 1].map(|at| self.part(gates, at, 1));
            let through = |h: Wire<'b>| {
                weights.get(2).into_iter().fold(h.matmul(weights[1]), |sum, &bias| sum + bias)
            };
            let kept = if self.resets_late { through(h) * reset } else { through(reset * h) };
            return vec![
                (1.0 - update) * self.activate(1, kept + self.part(input, 2, 1)) + update * h,
            ];
        }
        let gates = product + input;
        let gate = |at, cell: Wire<'b>| {
            let peeping = weights.get(1).map(|&peepholes| self.part(peepholes, at, 1) * cell);
            self.activate(
                0,
                peeping.into_iter().fold(self.part(gates, at, 1), |sum, term| sum + term),
            )
        };
        let admitted = gate(0, state[1]);
        let kept = if self.couples_gates { 1.0 - admitted } else { gate(2, state[1]) };
        let cell = kept * state[1] + admitted * self.activate(1, self.part(gates, 3, 1));
        vec![gate(1, cell) * self.activate(2, cell), cell]
    }

    /// Every step's output, and then the last state. A sequence rests once its length is reached.
    fn run<'a>(
        &self,
        inputs: Wire<'a>,
        state: &[Wire<'a>],
        weights: &[Wire<'a>],
        lengths: Option<Wire<'a>>,
    ) -> Many<'a> {
        let (b, carried) = (inputs.builder, state.len());
        let first = [b.scalar(inputs.size(0)), b.number(1.0, DType::Bool)];
        let x = [&first, state, &[inputs], weights, lengths.as_slice()].concat();
        let mut results = b.repeat(&x, carried, &|b, x| -> Many<'_> {
            let (turn, (state, rest)) = (x[0], x[2..].split_at(carried));
            let (weights, lengths) = rest[1..].split_at(weights.len());
            let mut next = self.step(rest[0].row(turn), state, weights);
            let mut output = next[0];
            if let Some(is_on) =
                lengths.first().map(|lengths| lengths.greater(turn).unsqueeze(&[1]))
            {
                next.iter_mut()
                    .zip(state)
                    .for_each(|(next, &old)| *next = is_on.select(*next, old));
                output = is_on.select(output, 0.0);
            }
            Ok([&[b.number(1.0, DType::Bool)], &next[..], &[output]].concat())
        })?;
        results.rotate_right(1);
        if let Some(is_empty) = lengths.map(|lengths| lengths.equal(0.0).unsqueeze(&[1])) {
            // As in onnxruntime, a sequence of no steps ends in zeros.
            results[1..]
                .iter_mut()
                .for_each(|last| *last = is_empty.select(last.number(0.0), *last));
        }
        // The loop forgets which sizes are the input's.
        results[0] = results[0].reshape(&[inputs.size(0), inputs.size(1), self.hidden.into()]);
        Ok(results)
    }
}

pub(super) fn layer<'a>(n: &Node<'a>) -> Many<'a> {
    let ([x, input_weights, recurrent_weights], b) = (n.first()?.map(Wire::widened), n.b);
    let (gates, defaults): (usize, &[&str]) = match &*n.proto.operator {
        "RNN" => (1, &["tanh"]),
        "GRU" => (3, &["sigmoid", "tanh"]),
        _ => (4, &["sigmoid", "tanh", "tanh"]),
    };
    let backwards: &[bool] = match n.text("direction", "forward") {
        "forward" => &[false],
        "reverse" => &[true],
        "bidirectional" => &[false, true],
        _ => return n.lacks_choice("direction"),
    };
    let batch_second = |x: Wire<'a>| if n.flag("layout") { x.move_axis(0, 1) } else { x };
    let (x, hidden) =
        (batch_second(x), dims::<3>(recurrent_weights)?[2].size().ok_or(Stop::Later)?);
    let (activations, [_, batch, _]) = (activations(n, defaults, backwards.len())?, dims(x)?);
    let lengths = n.optional(4).map(|lengths| lengths.cast(DType::I64));
    let mut directions = Vec::new();
    for (at, &is_backwards) in backwards.iter().enumerate() {
        let cell = Cell {
            gates,
            hidden,
            activations: activations[at * defaults.len()..][..defaults.len()].into(),
            clip: n.attribute("clip").map(|clip| clip.float.into()),
            resets_late: n.flag("linear_before_reset"),
            couples_gates: n.flag("input_forget"),
        };
        let own = |x: Wire<'a>| x.widened().entry_at(0, at as i64);
        let directed = |x: Wire<'a>| match lengths {
            _ if !is_backwards => x,
            Some(lengths) => index::reverse_steps(x, [0, 1], lengths),
            None => x.reversed(&[0]),
        };
        let (mut inputs, mut other) =
            (directed(x).matmul(own(input_weights).transposed()), n.optional(7).map(own));
        if let Some(biases) = n.optional(3).map(own) {
            let (first, mut second) =
                (cell.part(biases, 0, gates), cell.part(biases, gates, gates));
            if gates == 3 {
                other = Some(cell.part(second, 2, 1));
                second =
                    cell.part(second, 0, 2).extended(0, [0.into(), hidden.into()], x.number(0.0));
            }
            inputs = inputs + (first + second);
        }
        let start = |input| {
            n.optional(input).map_or_else(|| x.number(0.0), |given| own(batch_second(given)))
        };
        let state: Vec<_> = (5..if gates == 4 { 7 } else { 6 })
            .map(|input| start(input).broadcast(&[batch.clone(), hidden.into()]))
            .collect();
        let mut results = cell.run(
            inputs,
            &state,
            &cell.weights(own(recurrent_weights).transposed(), other),
            lengths,
        )?;
        results[0] = directed(results[0]);
        directions.push(results);
    }
    let joined = |at: usize| {
        let all = b
            .stack(&directions.iter().map(|own| own[at]).collect::<Vec<_>>(), usize::from(at == 0));
        if n.flag("layout") { all.move_axis(1 + usize::from(at == 0), 0) } else { all }
    };
    let dtype = n.input(0)?.dtype();
    Ok((0..directions[0].len()).map(|at| joined(at).cast(dtype)).collect())
}
