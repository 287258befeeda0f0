//! Lays out the picture of how rules set one another off: in layers, from the top down.

use itertools::Itertools;

use crate::analysis::explain::{English, Link, Node, Tie};
use crate::sleec::spec::DutyKind;

/// A picture with more arrows explains nothing.
const MOST_LINKS: usize = 32;
const MOST_LETTERS: usize = 32;
/// In pixels.
const LAYER: usize = 78;
const HEIGHT: usize = 26;
const GAP: usize = 14;
const NARROWEST_SLOT: usize = 128;

pub(super) struct Graph {
    pub width: usize,
    pub height: usize,
    pub shapes: Vec<Shape>,
    pub arrows: Vec<Arrow>,
    /// The same in words.
    pub description: String,
}

#[derive(Default)]
pub(super) struct Shape {
    /// Empty for a bend in an arrow that passes a layer.
    pub text: String,
    pub is_rule: bool,
    /// The middle of its top edge.
    pub x: usize,
    pub y: usize,
    pub width: usize,
    layer: usize,
}

pub(super) struct Arrow {
    pub path: String,
    pub class: &'static str,
    pub label: &'static str,
    pub x: usize,
    pub y: usize,
}

impl Graph {
    pub fn of(links: &[Link], english: &English) -> Option<Self> {
        (3..=MOST_LINKS).contains(&links.len()).then_some(())?;
        let name = |node| match node {
            Node::Event(event) => english.event(event).to_owned(),
            Node::Rule(rule) => english.rule_name(rule),
            Node::Rise(rule) => english.rising(rule),
        };
        let nodes = links.iter().flat_map(|it| [it.from, it.to]).unique().collect_vec();
        let place = |node| nodes.iter().take_while(|&&it| it != node).count();
        let is_rule = |node| matches!(node, Node::Rule(_));
        let mut shapes =
            nodes.iter().map(|&it| Shape::new(&name(it), "", is_rule(it))).collect_vec();
        let mut edges = Vec::new();
        // Triggers go first, so that a circle is cut at an event, which is then drawn again.
        let links = links.iter().sorted_by_key(|it| !is_rule(it.to)).collect_vec();
        for link in &links {
            let (from, mut to) = (place(link.from), place(link.to));
            if reaches(&edges, to, from) {
                to = shapes.len();
                shapes.push(Shape::new(&name(link.to), " (again)", is_rule(link.to)));
            }
            edges.push((from, to));
        }
        for _ in 0..shapes.len() {
            for &(from, to) in &edges {
                shapes[to].layer = shapes[to].layer.max(shapes[from].layer + 1);
            }
        }
        let mut routes = Vec::new();
        for &(from, to) in &edges {
            let (first, layers) = (shapes.len(), shapes[from].layer + 1..shapes[to].layer);
            shapes.extend(layers.map(|layer| Shape { layer, ..Shape::default() }));
            routes.push([from].into_iter().chain(first..shapes.len()).chain([to]).collect_vec());
        }
        let (width, height) = arrange(&mut shapes, &routes);
        let arrows = links.iter().enumerate().map(|(n, link)| {
            let twins = edges[..n].iter().filter(|&&it| it == edges[n]).count();
            arrow(link.tie, &routes[n], &shapes, twins)
        });
        let arrows = arrows.collect_vec();
        let told = |it: &&Link| format!("{} {} {}.", name(it.from), words(it.tie).1, name(it.to));
        shapes.retain(|shape| !shape.text.is_empty());
        Some(Graph { width, height, shapes, arrows, description: links.iter().map(told).join(" ") })
    }
}

impl Shape {
    fn new(name: &str, suffix: &str, is_rule: bool) -> Self {
        let cut = if name.chars().count() > MOST_LETTERS { "…" } else { "" };
        let text = format!("{name:.MOST_LETTERS$}{cut}{suffix}");
        let width = textwrap::core::display_width(&text) * 8 + 22;
        Shape { text, is_rule, width, ..Shape::default() }
    }
}

fn reaches(edges: &[(usize, usize)], start: usize, goal: usize) -> bool {
    let mut seen = vec![start];
    while let Some(&(_, to)) = edges.iter().find(|(a, b)| seen.contains(a) && !seen.contains(b)) {
        seen.push(to);
    }
    seen.contains(&goal)
}

/// Puts each shape beneath those that lead to it, and gives the width and height of all.
fn arrange(shapes: &mut [Shape], routes: &[Vec<usize>]) -> (usize, usize) {
    let slot = |shape: &Shape| shape.width.max(NARROWEST_SLOT) + GAP;
    let layers = shapes.iter().map(|it| it.layer).max().unwrap_or(0) + 1;
    let widths = (0..layers).map(|n| shapes.iter().filter(|it| it.layer == n).map(slot).sum());
    let widths: Vec<usize> = widths.collect();
    let width = widths.iter().copied().max().unwrap_or(0);
    for (layer, used) in widths.into_iter().enumerate() {
        let pull = |&shape: &usize| {
            let steps = routes.iter().flat_map(|it| it.windows(2)).filter(|it| it[1] == shape);
            let above = steps.map(|it| shapes[it[0]].x).collect_vec();
            above.iter().sum::<usize>() / above.len().max(1)
        };
        let row = shapes.iter().positions(|it| it.layer == layer).sorted_by_key(pull);
        let spare = (width - used) / row.len().max(1);
        let mut left = 0;
        for place in row {
            let room = slot(&shapes[place]) + spare;
            (shapes[place].x, shapes[place].y) = (left + room / 2, layer * LAYER + 2);
            left += room;
        }
    }
    (width, (layers - 1) * LAYER + HEIGHT + 4)
}

/// `twins` earlier arrows have the same ends, and this one's label keeps clear of theirs.
fn arrow(tie: Tie, route: &[usize], shapes: &[Shape], twins: usize) -> Arrow {
    let (class, label) = words(tie);
    let (start, next) = (&shapes[route[0]], &shapes[route[1]]);
    let mut path = format!("M{} {}", start.x, start.y + HEIGHT);
    for (from, to) in route.iter().map(|&it| &shapes[it]).tuple_windows() {
        // Arrows from different sides end apart, so that each head can be seen.
        let lean = to.width / 4;
        let x = from.x.clamp(to.x - lean, to.x + lean);
        let (top, middle) = (from.y + HEIGHT, to.y - (LAYER - HEIGHT) / 2);
        path += &format!("V{top}C{} {middle} {x} {middle} {x} {}", from.x, to.y - 3);
    }
    let end = start.x.clamp(next.x - next.width / 4, next.x + next.width / 4);
    // The labels of a straight and a slanting arrow from one shape would otherwise meet.
    let rise = if start.x == end { 30 } else { 18 };
    Arrow { path, class, label, x: (start.x + end) / 2, y: next.y - rise + twins * 12 }
}

fn words(tie: Tie) -> (&'static str, &'static str) {
    match tie {
        Tie::Triggers { is_sure: true } => ("plain", "triggers"),
        Tie::Triggers { is_sure: false } => ("plain", "can trigger"),
        Tie::Asks { kind: DutyKind::Demand, is_sure: true } => ("demand", "requires"),
        Tie::Asks { kind: DutyKind::Demand, is_sure: false } => ("demand", "can require"),
        Tie::Asks { is_sure: true, .. } => ("ban", "forbids"),
        Tie::Asks { is_sure: false, .. } => ("ban", "can forbid"),
        Tie::Overrides => ("plain", "overrides"),
        Tie::Brings => ("plain", "comes with"),
        Tie::Excludes => ("ban", "excludes"),
        Tie::Affects => ("plain", "matters to"),
        Tie::Precedes => ("plain", "comes before"),
    }
}
