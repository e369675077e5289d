//! distilgpt2 writing tokens one at a time. Python fetches the weights, so the rows need it.

use std::collections::HashMap;

use candle_core::{D, Device, Result, Tensor as Candle};
use generate::{Gpt2, Past, Seq};
use tensor_core::bf16;
use tensor_core::prelude::*;

use crate::harness::Bench;

const TEXT: [u32; 16] =
    [464, 3290, 3332, 319, 262, 2603, 290, 3114, 379, 262, 6766, 11, 788, 340, 3214, 16039];

/// The logits after the text, which is read a token at a time.
fn ours<W: Float>(model: &Gpt2<W>) -> Vec<f32> {
    let past = &mut Past::default();
    let steps = TEXT.map(|token| model.next(&Tensor::full_of(token, dims![Seq::new(1)]), past));
    steps[TEXT.len() - 1].as_ref().expect("the text fits").to_vec()
}

fn candle(weights: &HashMap<String, Candle>) -> Result<Candle> {
    let get = |name: &str, part: &str| &weights[&format!("transformer.{name}.{part}")];
    let norm = |x: &Candle, name: &str| {
        candle_nn::ops::layer_norm(x, get(name, "weight"), get(name, "bias"), 1e-5)
    };
    let dense =
        |x: &Candle, name: &str| x.matmul(get(name, "weight"))?.broadcast_add(get(name, "bias"));
    let (mut caches, mut logits) =
        (vec![candle_nn::kv_cache::KvCache::new(1, TEXT.len()); 6], None);
    for (position, token) in TEXT.into_iter().enumerate() {
        let word = get("wte", "weight").narrow(0, token as usize, 1)?;
        let mut x = (word + get("wpe", "weight").narrow(0, position, 1)?)?;
        for (layer, cache) in caches.iter_mut().enumerate() {
            let name = |part: &str| format!("h.{layer}.{part}");
            let parts =
                dense(&norm(&x, &name("ln_1"))?, &name("attn.c_attn"))?.reshape((3, 12, 1, 64))?;
            let (keys, values) = cache.append(&parts.get(1)?, &parts.get(2)?)?;
            let scores = (parts.get(0)?.matmul(&keys.transpose(D::Minus2, D::Minus1)?)? / 8.0)?;
            let attended = candle_nn::ops::softmax_last_dim(&scores)?.matmul(&values)?;
            x = (x + dense(&attended.reshape((1, 768))?, &name("attn.c_proj"))?)?;
            let inner = dense(&norm(&x, &name("ln_2"))?, &name("mlp.c_fc"))?.gelu()?;
            x = (x + dense(&inner, &name("mlp.c_proj"))?)?;
        }
        logits = Some(norm(&x, "ln_f")?.matmul(&get("wte", "weight").t()?)?);
    }
    Ok(logits.expect("the text has tokens"))
}

pub fn rows(bench: &mut Bench) {
    let rows = ["f32", "bf16 against f32", "two threads"]
        .map(|kind| format!("distilgpt2, 16 tokens, {kind}"));
    if rows.iter().all(|name| bench.row(name).is_none()) {
        return;
    }
    let Some(path) = bench.fetch("distilbert/distilgpt2", "model.safetensors") else { return };
    let weights =
        candle_core::safetensors::load(&path, &Device::Cpu).expect("candle loads the weights");
    let model = Gpt2::<f32>::load(&path).expect("the published weights load");
    if let Some(row) = bench.row(&rows[0]) {
        bench.run(
            row.ours(|| ours(&model)).peer("candle", || candle(&weights)).target(&["candle"], 1.2),
        );
    }
    if let Some(row) = bench.row(&rows[1]) {
        let rounded = Gpt2::<bf16>::load(&path).expect("the published weights load");
        // These weights have only eight bits.
        let row = row.tolerance(0.02).ours(|| ours(&rounded));
        bench.run(row.peer("candle", || candle(&weights)).target(&["candle"], 2.0));
    }
    if let Some(row) = bench.row(&rows[2]) {
        let work = || ours(&model);
        let row = row.ours_on_two_threads(&work).python("products_of_distilgpt2", []);
        bench.run(row.target(&["NumPy's products"], 0.9));
    }
}
