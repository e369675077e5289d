//! A bar for each row: our speed as a multiple of the fastest peer's, on a logarithmic axis.

use super::report::{Outcome, duration};

const WIDTH: f64 = 880.0;
const LINE: f64 = 20.0;
const TOP: f64 = 84.0;
/// Where the names end, and where the plot begins and ends.
const NAMES: f64 = 318.0;
const PLOT: [f64; 2] = [400.0, 740.0];

const AHEAD: &str = "#1f6feb";
const BEHIND: &str = "#d1570b";
const INK: &str = "#1f2328";
const FAINT: &str = "#656d76";

pub fn draw(outcomes: &[Outcome], machine: &str) -> String {
    let bars = outcomes.iter().filter_map(|row| {
        let (peer, time) = row.fastest(|_| true)?;
        Some((row, peer, time / row.ours))
    });
    let mut bars: Vec<_> = bars.collect();
    bars.sort_by(|a, b| b.2.total_cmp(&a.2));
    let powers = bars.iter().map(|bar| bar.2.log2());
    let least = powers.clone().fold(-1.0, f64::min).floor();
    let most = powers.fold(1.0, f64::max).ceil();
    let x = |ratio: f64| PLOT[0] + (ratio.log2() - least) / (most - least) * (PLOT[1] - PLOT[0]);
    let bottom = TOP + LINE * bars.len() as f64;
    let height = bottom + 16.0;

    // An opaque background keeps the text readable on a dark page.
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="system-ui, Helvetica, Arial, sans-serif" font-size="12">"#
        ),
        r#"<rect width="100%" height="100%" rx="6" fill="white"/>"#.into(),
        format!(
            r#"<text x="20" y="28" font-size="16" font-weight="600" fill="{INK}">tensor-core's speed as a multiple of the fastest peer's</text>"#
        ),
        text([20.0, 47.0], "start", FAINT, machine),
        text([PLOT[0] - 16.0, TOP - 8.0], "end", FAINT, "our time"),
    ];
    for power in least as i32..=most as i32 {
        let (ratio, stroke) = (2f64.powi(power), if power == 0 { FAINT } else { "#e4e7eb" });
        parts.push(format!(r#"<path d="M{:.1} {TOP}V{bottom}" stroke="{stroke}"/>"#, x(ratio)));
        parts.push(text([x(ratio), TOP - 8.0], "middle", FAINT, &format!("{ratio}×")));
    }
    for (index, (row, peer, ratio)) in bars.into_iter().enumerate() {
        let (top, end) = (TOP + LINE * index as f64 + 3.0, x(ratio.max(1.0)));
        let (start, colour) = (x(ratio.min(1.0)), if ratio < 1.0 { BEHIND } else { AHEAD });
        let (width, baseline) = ((end - start).max(1.0), top + 11.0);
        let decimals = if ratio < 10.0 { 2 } else { 0 };
        parts.extend([
            format!(
                r#"<rect x="{start:.1}" y="{top}" width="{width:.1}" height="14" fill="{colour}"/>"#
            ),
            text([NAMES, baseline], "end", INK, &row.name),
            text([PLOT[0] - 16.0, baseline], "end", FAINT, &duration(row.ours)),
            text([end + 6.0, baseline], "start", INK, &format!("{ratio:.decimals$}× {peer}")),
        ]);
    }
    parts.join("\n") + "\n</svg>\n"
}

fn text([x, y]: [f64; 2], anchor: &str, colour: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;").replace('`', "");
    format!(r#"<text x="{x:.1}" y="{y}" text-anchor="{anchor}" fill="{colour}">{words}</text>"#)
}
