//! Lays a chart out. Its instants are evenly spaced, so that a second and a day can both be seen.

use itertools::Itertools;

use crate::analysis::explain::{Band, Chart, English, Force, clock};
use crate::sleec::obligation::Standing;
use crate::sleec::spec::DutyKind::{Demand, Prohibition};
use crate::sleec::trace::Window;

/// Beyond either, a drawing cannot be read. The steps in words still tell the whole trace.
const MOST_LANES: usize = 40;
const MOST_INSTANTS: usize = 24;
/// Places on the axis, in hundredths of its width.
const FIRST: f32 = 5.0;
const LAST: f32 = 90.0;
const EDGE: f32 = 100.0;
/// The bar of a single instant reaches this far to each side, so that it shows.
const OVERHANG: f32 = 4.0;
/// The most letters that fit side by side on the narrowest axis, and the most in one level label.
const LETTERS_ON_AXIS: usize = 36;
const LETTERS_IN_LABEL: usize = 10;

pub(super) struct Drawing {
    pub ticks: Vec<(f32, String)>,
    pub lanes: Vec<Lane>,
}

#[derive(Default)]
pub(super) struct Lane {
    pub owner: String,
    pub label: String,
    pub detail: String,
    pub class: &'static str,
    pub bar: Option<Bar>,
    pub collisions: Vec<Bar>,
    pub dots: Vec<f32>,
}

pub(super) struct Bar {
    pub x: f32,
    pub width: f32,
}

/// The instants that have a tick, in order.
struct Axis(Vec<i128>);

impl Axis {
    fn place(&self, time: i128) -> f32 {
        let step = (LAST - FIRST) / (self.0.len().max(2) - 1) as f32;
        let place = FIRST + step * self.0.partition_point(|&it| it < time) as f32;
        // Quarters are exact in binary, so they are written with few digits.
        (place * 4.0).round() / 4.0
    }

    fn bar(&self, window: Window) -> Option<Bar> {
        let overhang = if window.to == Some(window.from) { OVERHANG } else { 0.0 };
        let x = self.place(window.from) - overhang;
        let end = window.to.map_or(EDGE, |to| self.place(to) + overhang);
        window.contains(window.from).then_some(Bar { x, width: end - x })
    }
}

impl Drawing {
    pub fn of(chart: &Chart, english: &English) -> Option<Self> {
        let happenings = chart.events.iter().flat_map(|(_, times)| times).chain(&chart.now);
        let windows = chart.bands.iter().map(|it| it.window).filter(|it| it.contains(it.from));
        let ends = windows.flat_map(|it| [Some(it.from), it.to]).flatten();
        let done = chart.bands.iter().filter_map(done_at);
        let instants = happenings.map(|&it| i128::from(it)).chain(ends).chain(done);
        let axis = Axis(instants.sorted().dedup().collect());
        let lanes = chart.events.len() + chart.bands.len();
        if !(1..=MOST_LANES).contains(&lanes) || axis.0.len() > MOST_INSTANTS {
            return None;
        }
        let events = chart.events.iter().map(|(event, times)| Lane {
            label: format!("{} happens", english.event(*event)),
            detail: format!("at {}", times.iter().map(|&it| clock::short(it)).join(", ")),
            dots: times.iter().map(|&it| axis.place(it.into())).collect(),
            ..Lane::default()
        });
        let bands = chart.bands.iter().map(|band| lane(band, &axis, english));
        Some(Drawing {
            ticks: axis.0.iter().map(|&it| (axis.place(it), clock::short(it))).collect(),
            lanes: events.chain(bands).collect(),
        })
    }

    /// The length of the longest label on the axis.
    pub fn letters(&self) -> usize {
        self.ticks.iter().map(|(_, label)| label.len()).max().unwrap_or(0)
    }

    /// Whether the labels on the axis have to slant to keep clear of one another.
    pub fn is_crowded(&self) -> bool {
        let (letters, steps) = (self.letters(), self.ticks.len().saturating_sub(1));
        letters > LETTERS_IN_LABEL || (letters + 1) * steps > LETTERS_ON_AXIS
    }

    pub fn has_collision(&self) -> bool {
        self.lanes.iter().any(|lane| !lane.collisions.is_empty())
    }

    pub fn has(&self, class: &str) -> bool {
        self.lanes.iter().any(|lane| lane.class == class)
    }
}

fn done_at(band: &Band) -> Option<i128> {
    if let Standing::Done(time) = band.standing { Some(time.into()) } else { None }
}

fn lane(band: &Band, axis: &Axis, english: &English) -> Lane {
    let event = english.event(band.event);
    let (class, label) = match band.force {
        Force::Rule(Demand) => ("demand", format!("requires {event}")),
        Force::Rule(Prohibition) => ("ban", format!("forbids {event}")),
        Force::Described(Demand) => ("described", format!("has {event}")),
        Force::Described(Prohibition) => ("described", format!("has no {event}")),
    };
    let standing = match band.standing {
        Standing::Open => None,
        Standing::Done(time) => Some(format!("done at {}", clock::short(time))),
        Standing::Cancelled(time) => Some(format!("cancelled at {}", clock::short(time))),
        Standing::Failed(time) => Some(match &band.excused_by {
            Some(higher) => format!("gives way to {higher} at {}", clock::short(time)),
            None => format!("fails at {}", clock::short(time)),
        }),
    };
    let collisions = band.collisions.iter().map(|&it| format!("collides {}", when(it))).unique();
    let detail = [when(band.window)].into_iter().chain(band.ways_out.iter().cloned());
    Lane {
        owner: band.owner.clone(),
        label,
        detail: detail.chain(standing).chain(collisions).join("; "),
        class,
        bar: axis.bar(band.window),
        collisions: band.collisions.iter().filter_map(|&it| axis.bar(it)).collect(),
        dots: done_at(band).map(|it| axis.place(it)).into_iter().collect(),
    }
}

fn when(window: Window) -> String {
    let from = clock::short(window.from);
    match window.to {
        None => format!("from {from} on"),
        Some(to) if to < window.from => "at no time: its window is empty".to_owned(),
        Some(to) if to == window.from => format!("at {from}"),
        Some(to) => format!("from {from} to {}", clock::short(to)),
    }
}
