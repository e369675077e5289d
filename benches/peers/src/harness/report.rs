//! Results as Markdown tables.

/// The speed asked for, as a multiple of that of the fastest of some peers.
pub struct Target {
    pub peers: &'static [&'static str],
    pub ratio: f64,
}

/// A measured row. Times are seconds a call.
pub struct Outcome {
    pub name: String,
    pub ours: f64,
    pub peers: Vec<(String, f64)>,
    pub targets: Vec<Target>,
    pub flops: Option<f64>,
    pub note: Option<String>,
    pub disagreements: Vec<String>,
}

/// A target beside what was measured.
pub struct Verdict<'a> {
    peer: &'a str,
    measured: f64,
    wanted: f64,
}

impl Verdict<'_> {
    /// Judged on the two decimals that are printed.
    pub fn is_met(&self) -> bool {
        (self.measured * 100.0).round() >= (self.wanted * 100.0).round()
    }
}

impl Outcome {
    /// The fastest of the peers that `among` accepts, and its time.
    pub fn fastest(&self, among: impl Fn(&str) -> bool) -> Option<(&str, f64)> {
        let peers = self.peers.iter().map(|(name, time)| (name.as_str(), *time));
        peers.filter(|(name, _)| among(name)).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The targets whose peers took part.
    pub fn verdicts(&self) -> impl Iterator<Item = Verdict<'_>> {
        self.targets.iter().filter_map(|target| {
            let (peer, time) = self.fastest(|name| target.peers.contains(&name))?;
            Some(Verdict { peer, measured: time / self.ours, wanted: target.ratio })
        })
    }

    pub fn line(&self, peak: f64, every_peer: bool) -> String {
        let (peer, ratio) = match self.fastest(|_| true) {
            Some((name, time)) => (format!("{name} {}", duration(time)), ratio(time / self.ours)),
            None => Default::default(),
        };
        let share = self.flops.map(|flops| format!("{:.0}%", 100.0 * flops / self.ours / peak));
        let verdicts = self.verdicts().map(|verdict| {
            let sign = if verdict.is_met() { "≥" } else { "**misses**" };
            format!("{} {} {sign} {}", verdict.peer, self::ratio(verdict.measured), verdict.wanted)
        });
        let mut remarks: Vec<_> = verdicts.chain(self.note.clone()).collect();
        if every_peer {
            let times = self.peers.iter().map(|(name, time)| format!("{name} {}", duration(*time)));
            remarks.extend(times);
        }
        if !self.disagreements.is_empty() {
            remarks.push("**results differ**".into());
        }
        let (ours, share) = (duration(self.ours), share.unwrap_or_default());
        cells([&self.name, &ours, &peer, &ratio, &share, &remarks.join("; ")])
    }
}

fn cells([work, ours, peer, ratio, share, targets]: [&str; 6]) -> String {
    format!("| {work:46} | {ours:>8} | {peer:>24} | {ratio:>5} | {share:>7} | {targets} |")
}

pub fn heading(title: &str, others: &str) -> String {
    let names = cells(["work", "ours", others, "ratio", "of peak", "targets"]);
    let right = |width: usize| "-".repeat(width - 1) + ":";
    let rules = cells([&"-".repeat(46), &right(8), &right(24), &right(5), &right(7), "-------"]);
    format!("\n## {title}\n\n{names}\n{rules}")
}

/// The processor, the instruction set in use and the measured peak.
pub fn machine(peak: f64) -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    let model = model.map_or(std::env::consts::ARCH, |(_, name)| name.trim());
    let set = tensor_core::InstructionSet::current();
    format!("f32 on one core of {model} ({set}), whose measured peak is {:.1} GFLOP/s", peak / 1e9)
}

fn ratio(value: f64) -> String {
    let decimals = if value < 10.0 { 2 } else { usize::from(value < 100.0) };
    format!("{value:.decimals$}")
}

pub fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|unit| seconds >= unit.0).unwrap_or((1e-9, "ns"));
    format!("{} {unit}", ratio(seconds / size))
}
