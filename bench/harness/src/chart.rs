//! dotwork's speed-ups as an SVG picture.

use crate::report::rounded;
use crate::results::Spread;
use crate::{Results, Workload};

// Middle tones on no background, which can be read on a light page and on a dark one.
const INK: &str = "#747d87";
const SERIES: [(&str, &str, fn(&Results) -> Option<f64>); 2] = [
    ("#2f81e0", "On the best plain peer", Results::lead_over_plain),
    ("#cf6f12", "On the best tuned peer", Results::lead_over_tuned),
];

const WIDTH: f64 = 820.0;
const LEFT: f64 = 195.0;
const RIGHT: f64 = WIDTH - 45.0;
const TOP: f64 = 78.0;
const ROW: f64 = 28.0;
const BAR: f64 = 10.0;

/// A logarithmic axis between two powers of two.
struct Axis {
    low: i32,
    high: i32,
}

impl Axis {
    fn x(&self, ratio: f64) -> f64 {
        let share = (ratio.log2() - f64::from(self.low)) / f64::from(self.high - self.low);
        (LEFT + share * (RIGHT - LEFT)).round()
    }
}

/// Two bars for each workload that has a peer. They start at 1×, so a loss points left.
pub(crate) fn svg(runs: &[Vec<Results>]) -> String {
    let rows: Vec<_> = (Workload::ALL.iter())
        .map(|&workload| (workload, SERIES.map(|(.., lead)| Spread::of(runs, workload, lead))))
        .filter(|(_, spreads)| spreads.iter().any(Option::is_some))
        .collect();
    let spreads = || rows.iter().flat_map(|(_, spreads)| spreads.iter().flatten());
    let axis = Axis {
        low: spreads().map(|spread| spread.low.log2().floor() as i32).fold(-1, i32::min),
        high: spreads().map(|spread| spread.high.log2().ceil() as i32).fold(1, i32::max),
    };
    let bottom = TOP + ROW * rows.len() as f64;

    let mut parts = heading(runs.len());
    for ratio in (axis.low..=axis.high).map(|power| f64::from(power).exp2()) {
        let (x, opacity) = (axis.x(ratio), if ratio == 1.0 { 1.0 } else { 0.25 });
        let label = if ratio < 1.0 { format!("1/{}", 1.0 / ratio) } else { format!("{ratio}×") };
        parts
            .push(format!(r#"<path d="M{x} {TOP}V{bottom}" stroke="{INK}" opacity="{opacity}"/>"#));
        parts.extend([TOP - 6.0, bottom + 16.0].map(|y| text(x, y, "middle", &label)));
    }
    for (row, (workload, spreads)) in rows.iter().enumerate() {
        let top = TOP + ROW * row as f64;
        if row % 2 == 0 {
            let size = format!(r#"width="{WIDTH}" height="{ROW}""#);
            parts.push(format!(r#"<rect y="{top}" {size} fill="{INK}" opacity="0.07"/>"#));
        }
        parts.push(text(8.0, top + ROW / 2.0 + 4.0, "start", workload.name()));
        for ((spread, (color, ..)), y) in spreads.iter().zip(SERIES).zip([3.0, 5.0 + BAR]) {
            parts.extend(spread.map(|spread| bar(&axis, spread, top + y, color)));
        }
    }

    let height = bottom + 26.0;
    let size = format!(r#"width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}""#);
    let style = format!(r#"font-family="sans-serif" font-size="13" fill="{INK}" role="img""#);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" {size} {style}>\n{}\n</svg>\n",
        parts.join("\n")
    )
}

fn heading(runs: usize) -> Vec<String> {
    let title = "dotwork's speed-up, on a logarithmic axis. Left of 1× it is slower";
    let mut parts = vec![
        format!("<title>{title}</title>"),
        format!(r#"<text x="8" y="20" font-size="15" font-weight="bold">{title}</text>"#),
    ];
    for ((color, name, _), x) in SERIES.into_iter().zip([8.0, 208.0]) {
        parts.push(format!(r#"<rect x="{x}" y="35" width="18" height="{BAR}" fill="{color}"/>"#));
        parts.push(text(x + 24.0, 45.0, "start", name));
    }
    if runs > 1 {
        let note = format!("Bars are medians of {runs} runs, and lines their range");
        parts.push(text(WIDTH - 8.0, 45.0, "end", &note));
    }
    parts
}

fn bar(axis: &Axis, spread: Spread, y: f64, color: &str) -> String {
    let [one, low, end, high] = [1.0, spread.low, spread.median, spread.high].map(|r| axis.x(r));
    let (x, width, middle) = (one.min(end), (end - one).abs().max(1.0), y + BAR / 2.0);
    let (label_x, anchor) = if end < one { (low - 4.0, "end") } else { (high + 4.0, "start") };
    let label = text(label_x, y + BAR - 1.0, anchor, &rounded(spread.median, 3));
    let bar = format!(r#"<rect x="{x}" y="{y}" width="{width}" height="{BAR}"/>"#);
    let range = format!(r#"<path d="M{low} {middle}H{high}" stroke="{INK}" stroke-width="2"/>"#);
    format!(r#"<g fill="{color}" font-size="11">{bar}{range}{label}</g>"#)
}

/// `words` are never the user's, so they need no escaping.
fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    format!(r#"<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>"#)
}
