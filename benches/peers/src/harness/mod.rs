//! Choosing rows, timing them and reporting.

mod chart;
mod memory;
mod options;
mod peak;
mod python;
mod report;
mod row;
mod values;

pub use memory::peak_bytes;
pub use options::Options;
use python::Python;
use report::Outcome;
pub use row::Row;
pub use values::{Checked, Values};

/// One run of the benchmark.
pub struct Bench {
    options: Options,
    python: Option<Python>,
    /// The core's measured f32 operations a second.
    peak: f64,
    outcomes: Vec<Outcome>,
    /// The title and column name of a table that has no row yet.
    heading: Option<[&'static str; 2]>,
}

impl Bench {
    pub fn new(options: Options) -> Result<Self, String> {
        let python = options.python.as_deref().map(Python::start).transpose()?;
        let peak = peak::measure();
        println!("{}", report::machine(peak));
        Ok(Self { options, python, peak, outcomes: Vec::new(), heading: None })
    }

    /// Starts a table, whose rows are compared with `others`.
    pub fn table(&mut self, title: &'static str, others: &'static str) {
        self.heading = Some([title, others]);
    }

    /// The row called `name`, unless the command line leaves it out.
    pub fn row<'a>(&mut self, name: impl Into<String>) -> Option<Row<'a>> {
        let name = name.into();
        self.options.selects(&name).then(|| Row::new(name))
    }

    /// The path of a file from the Hugging Face hub, if there is a Python to fetch it.
    pub fn fetch(&self, model: &str, file: &str) -> Option<String> {
        Some(self.python.as_ref()?.fetch(model, file))
    }

    /// Checks that the contenders agree, times them and prints the line.
    pub fn run(&mut self, row: Row<'_>) {
        let outcome = row.measure(self.python.as_ref(), self.options.seconds);
        if let Some([title, others]) = self.heading.take() {
            println!("{}", report::heading(title, others));
        }
        println!("{}", outcome.line(self.peak, self.options.every_peer));
        self.outcomes.push(outcome);
    }

    /// Draws the rows so far, if a chart was asked for.
    pub fn draw(&self) -> Result<(), String> {
        let Some(path) = &self.options.chart else { return Ok(()) };
        std::fs::write(path, chart::draw(&self.outcomes, &report::machine(self.peak)))
            .map_err(|error| format!("cannot write {}: {error}", path.display()))
    }

    /// Sums up. A missed target is reported; only a wrong result is an error.
    pub fn finish(self) -> Result<(), String> {
        if self.outcomes.is_empty() {
            return Err("no row's name matches".into());
        }
        let verdicts: Vec<_> = self.outcomes.iter().flat_map(Outcome::verdicts).collect();
        let met = verdicts.iter().filter(|verdict| verdict.is_met()).count();
        println!("\n{met} of {} targets met.", verdicts.len());
        let wrong: Vec<_> = self.outcomes.into_iter().flat_map(|row| row.disagreements).collect();
        if wrong.is_empty() { Ok(()) } else { Err(wrong.join("\n")) }
    }
}
