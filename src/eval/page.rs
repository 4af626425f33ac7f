//! An evaluation as one HTML page that loads nothing and runs nothing.

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use plotters::prelude::*;

use super::scores::{Evaluation, METHODS, Point, Spread};
use crate::display::plain;

/// For each method. They differ for colour-blind readers too.
const COLOURS: [RGBColor; 3] = [RGBColor(130, 130, 130), RGBColor(230, 159, 0), RGBColor(0, 114, 178)];
const PLOT_SIZE: (u32, u32) = (440, 300);
const STYLE: &str = "
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2328; background: #fff; margin: 0 }
main { max-width: 900px; margin: 0 auto; padding: 24px; overflow-x: auto }
h1 { font-size: 24px; overflow-wrap: anywhere } h2 { font-size: 18px; margin-top: 32px }
table { border-collapse: collapse; width: 100% } th, td { padding: 5px 10px; border-bottom: 1px solid #d8dee4 }
th, td { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
tr > :first-child { text-align: left; }
.verdict { font-size: 18px } .note { color: #59636e } .plots { display: flex; flex-wrap: wrap; gap: 16px }
.key { display: inline-block; width: 10px; height: 10px; margin: 0 6px 0 0; border-radius: 5px }
.legend span + span { margin-left: 20px } .bars { width: 200px } .bars div { height: 5px; margin: 1px 0 }
@media (prefers-color-scheme: dark) {
  body { color: #e6edf3; background: #16191d } th, td { border-color: #3d444d } .note { color: #9198a1 }
  svg text { fill: #e6edf3 } svg [stroke='#000000'] { stroke: #e6edf3 }
}";

pub fn page(evaluation: &Evaluation, title: &str) -> anyhow::Result<String> {
    let whole = evaluation.whole();
    let f1 = |point: &Point, method: usize| point.methods[method].f1(None);
    let gain = |point: &Point, method| Spread { mean: f1(point, method).mean - f1(point, 0).mean, ..f1(point, method) };
    let plots = [plot(&evaluation.curve, "slot F1", f1)?, plot(&evaluation.curve, "gain in slot F1", gain)?];
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "Augmenting " (plain(title)) }
                style { (PreEscaped(STYLE)) }
            }
            body { main {
                h1 { "Augmenting " (plain(title)) }
                p.verdict { (whole.verdict()) }
                table {
                    tr { th {} @for column in Point::COLUMNS { th { (column) } } }
                    @for (method, scores) in whole.methods.iter().enumerate() {
                        tr { td { (named(method)) } @for cell in scores.row() { td { (cell) } } }
                    }
                }
                p.note {
                    (evaluation.method) " The scores are those of slotsmith's own small tagger; yours may gain more or less. "
                    "A template is an utterance with labels in place of its values. The largest edit distance is from "
                    "a source's template to the furthest made of it, in words, as a mean over the sources."
                }
                h2 { "By size of the training set" }
                p.legend { @for method in 0..METHODS.len() { span { (named(method)) } } }
                div.plots { @for plot in plots { (PreEscaped(plot)) } }
                h2 { "F1 by label" }
                (by_label(whole))
            } }
        }
    };
    Ok(page.into_string())
}

fn background(method: usize) -> String {
    let RGBColor(red, green, blue) = COLOURS[method];
    format!("background: rgb({red} {green} {blue})")
}

fn named(method: usize) -> Markup {
    html! { i.key style=(background(method)) {} (METHODS[method]) }
}

fn by_label(point: &Point) -> Markup {
    html! {
        table {
            tr { th { "label" } th { "spans" } @for name in METHODS { th { (name) } } th {} }
            @for (label, spans) in point.labels() {
                @let scores = point.methods.each_ref().map(|scores| scores.f1(Some(label)));
                tr {
                    td { (plain(label)) }
                    td { (spans) }
                    @for score in scores { td { (score) } }
                    td.bars {
                        @for (method, score) in scores.iter().enumerate() {
                            div style={ (background(method)) "; width: " (score.mean.round()) "%" } {}
                        }
                    }
                }
            }
        }
    }
}

/// A line for each method, with a whisker of one standard deviation at each size.
fn plot(curve: &[Point], name: &str, value: impl Fn(&Point, usize) -> Spread) -> anyhow::Result<String> {
    let values = itertools::iproduct!(curve, 0..METHODS.len()).map(|(point, method)| value(point, method));
    let ends = values.flat_map(|it| [it.mean - it.deviation, it.mean + it.deviation]);
    let (low, high) = ends.minmax().into_option().unwrap_or_default();
    let sizes = 0.0..curve.iter().map(|point| point.size as f64).fold(1.0, f64::max) * 1.08;

    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, PLOT_SIZE).into_drawing_area();
    let mut builder = ChartBuilder::on(&area);
    builder.margin(8).x_label_area_size(44).y_label_area_size(52);
    let mut chart = builder.build_cartesian_2d(sizes, (low - 1.0).floor()..(high + 1.0).ceil())?;
    let whole_number = |number: &f64| format!("{number}");
    let mut mesh = chart.configure_mesh();
    mesh.x_desc("training utterances").y_desc(name).x_labels(6).y_labels(6).label_style(("sans-serif", 15));
    mesh.x_label_formatter(&whole_number).y_label_formatter(&whole_number);
    mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.08)).draw()?;
    for (method, colour) in COLOURS.into_iter().enumerate() {
        let points = || curve.iter().map(|point| (point.size as f64, value(point, method)));
        let whisker = |(size, it): (f64, Spread)| [(size, it.mean - it.deviation), (size, it.mean + it.deviation)];
        chart.draw_series(LineSeries::new(points().map(|(size, it)| (size, it.mean)), colour.stroke_width(2)))?;
        chart.draw_series(points().map(|(size, it)| Circle::new((size, it.mean), 3, colour.filled())))?;
        chart.draw_series(points().map(|point| PathElement::new(whisker(point), colour)))?;
    }
    area.present()?;
    drop((chart, area));
    Ok(svg)
}
