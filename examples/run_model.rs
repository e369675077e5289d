//! Runs an .onnx or a .tflite model.
//!
//! ```text
//! run_model MODEL                   prints its inputs and outputs
//! run_model MODEL IN.npz OUT.npz    runs it on the arrays named as its inputs
//! run_model MODEL OUT               writes the graph as it was loaded: .txt, .dot or .onnx
//! ```

use std::error::Error;
use std::process::ExitCode;

use tensor_core::Graph;
use tensor_core::io::{Archive, Bundle};

fn run(arguments: &[String]) -> Result<(), Box<dyn Error>> {
    match arguments {
        [model] => print!("{}", Graph::load(model)?.signature()),
        [model, out] if out.ends_with(".txt") => {
            std::fs::write(out, Graph::load(model)?.to_string())?
        }
        [model, out] if out.ends_with(".dot") => std::fs::write(out, Graph::load(model)?.to_dot())?,
        [model, out] if out.ends_with(".onnx") => Graph::load(model)?.write_onnx(out)?,
        [model, inputs, outputs] => {
            let graph = Graph::load(model)?;
            let results = graph.run(Archive::open(inputs)?.read_all()?)?;
            let bundle =
                results.into_iter().fold(Bundle::new(), |all, (name, y)| all.tensor(name, y));
            bundle.write_npz(outputs)?;
        }
        _ => {
            return Err(
                "usage: run_model MODEL [IN.npz OUT.npz | OUT.txt | OUT.dot | OUT.onnx]".into()
            );
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    match run(&Vec::from_iter(std::env::args().skip(1))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
