//! The routes by which a trace can exercise a point, from the one that makes the best test to the
//! one that any such trace takes.

use std::borrow::Cow;

use itertools::{Itertools, iproduct};

use crate::sleec::monitor::coverage::{Aspect, Point};
use crate::sleec::route::{Milestone, Route, Step};
use crate::sleec::spec::{
    Comparison, Condition, ConditionKind, Defeater, Duty, DutyKind, Limit, Number, Past, Response,
    Rule, RuleId, Spec,
};

/// A defeater is set against the default, and against this many of the defeaters before it.
const MOST_CONTRASTS: usize = 3;

type Steps<'s> = Vec<Step<'s>>;

pub(super) struct Attempt<'s> {
    pub route: Route<'s>,
    /// Whether the point makes a difference in the trace: with the point gone or turned round, an
    /// obeyed rule would be broken, or the other way round.
    pub is_telling: bool,
}

/// The steps from a firing to where a point is read, each with whether it is needed. The others
/// close the other ways of meeting the firing.
type Approach<'s> = Vec<(Step<'s>, bool)>;

/// The steps from there on.
#[derive(Default)]
struct Endings<'s> {
    needed: Steps<'s>,
    /// For a trace that obeys the rule, the best first, each with whether it is telling.
    obeying: Vec<(Steps<'s>, bool)>,
    /// For a firing that is broken. There are none if the point leaves nothing to break.
    breaking: Vec<Steps<'s>>,
}

/// If no trace takes the last route, none exercises the point.
pub(super) fn attempts<'s>(spec: &'s Spec, point: Point, breaks: bool) -> Vec<Attempt<'s>> {
    let Some((approach, endings)) = plan(&spec[point.rule], point) else { return Vec::new() };
    let Endings { needed, obeying, breaking } = endings;
    let whole = &approach.iter().map(|it| it.0.clone()).collect_vec();
    let bare = &approach.into_iter().filter(|it| it.1).map(|it| it.0).collect_vec();
    let mut all = Vec::new();
    let mut add =
        |is_broken: Option<bool>, approach: &Steps<'s>, ending: &Steps<'s>, is_telling| {
            let steps =
                [&Vec::from_iter(is_broken.map(Step::Breaks))[..], approach, ending].concat();
            all.push(Attempt { route: Route { rule: point.rule, steps, breaks }, is_telling });
        };
    if breaks {
        if whole.len() > bare.len() {
            breaking.iter().for_each(|it| add(Some(true), whole, it, true));
        }
        let needed_too = (!breaking.is_empty()).then_some(&needed);
        breaking.iter().chain(needed_too).for_each(|it| add(Some(true), bare, it, true));
        // One firing exercises the point, and another is broken.
        obeying.iter().take(1).for_each(|it| add(Some(false), whole, &it.0, false));
        add(Some(false), bare, &needed, false);
    } else {
        obeying.iter().for_each(|(it, is_telling)| add(None, whole, it, *is_telling));
        if whole.len() > bare.len() {
            add(None, whole, &needed, false);
            obeying.iter().for_each(|it| add(None, bare, &it.0, false));
        }
    }
    add(None, bare, &needed, false);
    all
}

fn plan(rule: &Rule, point: Point) -> Option<(Approach<'_>, Endings<'_>)> {
    let mut approach = firing(rule).into_iter().map(|it| (it, true)).collect_vec();
    let part = rule.trigger.parted().and_then(|it| Part::of(it, point));
    match (point.aspect, part) {
        (Aspect::Fires, _) => Some((Vec::new(), of_trigger(rule, &Part::none()))),
        (_, Some(part)) => Some((Vec::new(), of_trigger(rule, &part))),
        (Aspect::GivesWay(higher), _) => {
            approach.push((opposed(rule, Some(higher)), false));
            let needed = vec![Step::GivesWayTo(higher)];
            let goes_on = vec![Step::GivesWayTo(higher), Step::GiveWay];
            let then = rule.if_overridden.as_ref().map_or(Vec::new(), |it| plainly(&it.response));
            let (obeying, breaking) =
                (vec![([goes_on.clone(), then].concat(), true)], vec![goes_on]);
            Some((approach, Endings { needed, obeying, breaking }))
        }
        _ => {
            let endings = locate(&rule.response, point, &mut approach).or_else(|| {
                approach.extend([(opposed(rule, None), false), (Step::GiveWay, true)]);
                locate(&rule.if_overridden.as_ref()?.response, point, &mut approach)
            });
            Some((approach, endings?))
        }
    }
}

fn holds(condition: &Condition, truth: bool) -> Step<'_> {
    Step::Holds(Cow::Borrowed(condition), truth)
}

fn happening(rule: &Rule) -> Steps<'_> {
    Vec::from_iter(rule.trigger.event.map(|it| Step::Happens(it.id, &[0])))
}

fn in_force(rule: &Rule) -> Steps<'_> {
    rule.trigger.condition.iter().map(|it| holds(it, true)).collect()
}

fn firing(rule: &Rule) -> Steps<'_> {
    [happening(rule), in_force(rule)].concat()
}

/// A higher rule, or this one, is in the way from the firing on. A scenario can then rely on it.
fn opposed(rule: &Rule, higher: Option<RuleId>) -> Step<'_> {
    let obstacles = rule.norm.obstacles().filter(|it| higher.is_none_or(|rule| it.rule == rule));
    Step::InTheWay(obstacles.unique().collect())
}

/// The defeater at this place decides, or with `None` the default does.
fn choosing(defeaters: &[Defeater], place: Option<usize>) -> Steps<'_> {
    let from = defeaters[place.unwrap_or(0)..].iter().enumerate();
    from.map(|(at, it)| holds(&it.condition, at == 0 && place.is_some())).collect()
}

/// No defeater of a response holds.
fn by_default(response: &Response) -> Steps<'_> {
    match response {
        Response::Defeasible { default, defeaters } => {
            [choosing(defeaters, None), by_default(default)].concat()
        }
        Response::Duty(_) | Response::Choice(_) => Vec::new(),
    }
}

/// A response is met by doing what it says first.
fn plainly(response: &Response) -> Steps<'_> {
    match response {
        Response::Defeasible { default, defeaters } => {
            [choosing(defeaters, None), plainly(default)].concat()
        }
        Response::Choice(ways) => ways.first().map_or(Vec::new(), plainly),
        Response::Duty(duty) if duty.kind == DutyKind::Demand => {
            vec![Step::Reach(duty, Milestone::Met)]
        }
        Response::Duty(duty) => vec![Step::Occurs(duty, false)],
    }
}

/// Finds a point in a response, and adds the steps to it.
fn locate<'s>(
    response: &'s Response,
    point: Point,
    approach: &mut Approach<'s>,
) -> Option<Endings<'s>> {
    // The steps are put in front of those that were added further in.
    let start = approach.len();
    let (endings, steps): (_, Approach) = match response {
        Response::Duty(duty) if duty.head == point.span => return of_duty(duty, point.aspect),
        Response::Duty(duty) => {
            (locate(duty.fallback.as_ref()?, point, approach)?, handing_over(duty))
        }
        Response::Choice(ways) => {
            let mut each = ways.iter().enumerate();
            let (own, endings) =
                each.find_map(|(at, it)| Some((at, locate(it, point, approach)?)))?;
            let others = ways.iter().enumerate().filter(|it| it.0 != own).flat_map(|(at, way)| {
                let rival = match way {
                    Response::Duty(duty) if !duty.is_recurring() => {
                        Some((Step::Rival { duty, is_first: at < own }, true))
                    }
                    _ => None,
                };
                rival.into_iter().chain([(Step::Meets(way, false), false)])
            });
            (endings, others.collect())
        }
        Response::Defeasible { default, defeaters } => {
            if let Some(endings) = of_defeater(default, defeaters, point) {
                return Some(endings);
            }
            let places = [None].into_iter().chain((0..defeaters.len()).map(Some));
            let (place, endings) = { places }.find_map(|place| {
                Some((place, locate(branch(default, defeaters, place)?, point, approach)?))
            })?;
            (endings, choosing(defeaters, place).into_iter().map(|it| (it, true)).collect())
        }
    };
    approach.splice(start..start, steps);
    Some(endings)
}

fn branch<'s>(
    default: &'s Response,
    defeaters: &'s [Defeater],
    place: Option<usize>,
) -> Option<&'s Response> {
    place.map_or(Some(default), |it| defeaters[it].response.as_ref())
}

/// The fallback of a demand with no deadline starts along with it, whether or not it fails.
fn handing_over(duty: &Duty) -> Approach<'_> {
    let fails = Step::Reach(duty, Milestone::Fails);
    match (duty.kind, &duty.limit) {
        (DutyKind::Demand, Limit::Eventually(_)) => {
            vec![(Step::Rival { duty, is_first: true }, true), (fails, false)]
        }
        _ => vec![(fails, true)],
    }
}

fn of_duty(duty: &Duty, aspect: Aspect) -> Option<Endings<'_>> {
    let is_demand = duty.kind == DutyKind::Demand;
    let edge = |milestone, outside: &'static [i128], either| {
        let at = |delays| vec![Step::Reach(duty, milestone), Step::Happens(duty.event.id, delays)];
        let (meets, breaks) =
            if is_demand { (at(&[0]), at(outside)) } else { (at(outside), at(&[0])) };
        // Any period of an `every` will do.
        let needed = if duty.is_recurring() { Vec::new() } else { at(either) };
        Endings { needed, obeying: vec![(meets, false)], breaking: vec![breaks] }
    };
    Some(match aspect {
        Aspect::Opens => edge(Milestone::Opens, &[-1], &[0, -1]),
        Aspect::Closes => edge(Milestone::Closes, &[1], &[0, 1]),
        Aspect::Way => {
            let needed = vec![Step::Reach(duty, Milestone::Met)];
            Endings { obeying: vec![(needed.clone(), true)], needed, breaking: Vec::new() }
        }
        Aspect::Until => {
            let needed = vec![Step::Reach(duty, Milestone::Cancelled)];
            let matters = vec![Step::Lacks(duty.until?.id), Step::Occurs(duty, !is_demand)];
            let obeying = vec![([matters, needed.clone()].concat(), true)];
            Endings { needed, obeying, breaking: Vec::new() }
        }
        Aspect::Fallback => {
            let (fails, then) =
                (vec![Step::Reach(duty, Milestone::Fails)], duty.fallback.as_ref()?);
            Endings {
                needed: handing_over(duty).into_iter().filter(|it| it.1).map(|it| it.0).collect(),
                obeying: vec![
                    ([fails.clone(), plainly(then)].concat(), false),
                    (fails.clone(), false),
                ],
                breaking: vec![[fails, by_default(then)].concat()],
            }
        }
        Aspect::Fires | Aspect::Part(_) | Aspect::Defeater | Aspect::GivesWay(_) => return None,
    })
}

fn of_trigger<'s>(rule: &'s Rule, part: &Part<'s>) -> Endings<'s> {
    // A guard is in force whether or not its event happens.
    let fires = if rule.is_guard() { in_force(rule) } else { firing(rule) };
    let is_false = rule.trigger.parted().map(|it| holds(it, false));
    let is_idle = [happening(rule), Vec::from_iter(is_false)].concat();
    let occasion = match part.wholes {
        [true] => fires.clone(),
        [false] => is_idle.clone(),
        _ if rule.is_guard() => Vec::new(),
        _ => happening(rule),
    };
    let needed = [occasion, part.decides.clone()].concat();
    let mut endings = Endings { needed, ..Endings::default() };
    for (values, &whole) in iproduct!(part.values(), part.wholes) {
        if whole {
            let start = [fires.clone(), values].concat();
            endings.obeying.push(([start.clone(), plainly(&rule.response)].concat(), false));
            endings.breaking.push([start, by_default(&rule.response)].concat());
        } else {
            let unmet = vec![Step::Meets(&rule.response, false)];
            endings.obeying.push(([is_idle.clone(), values, unmet].concat(), true));
        }
    }
    endings
}

/// For a point that is one of these defeaters, or a part of the condition of one.
fn of_defeater<'s>(
    default: &'s Response,
    defeaters: &'s [Defeater],
    point: Point,
) -> Option<Endings<'s>> {
    let (place, own) = defeaters.iter().find_position(|it| it.span.contains(point.span))?;
    let part = match point.aspect {
        Aspect::Defeater if own.span == point.span => Part::none(),
        _ => Part::of(&own.condition, point)?,
    };
    let is_read = choosing(&defeaters[place + 1..], None);
    let with = |whole| [is_read.clone(), vec![holds(&own.condition, whole)]].concat();
    let occasion = if let [whole] = part.wholes { with(*whole) } else { is_read.clone() };
    let needed = [occasion, part.decides.clone()].concat();
    let (mut endings, mut plain) = (Endings { needed, ..Endings::default() }, Vec::new());
    // What decides if this defeater does not.
    let others = [None].into_iter().chain((0..place).rev().take(MOST_CONTRASTS).map(Some));
    for (values, &whole, other) in iproduct!(part.values(), part.wholes, others) {
        let start = [with(whole), values, choosing(&defeaters[..place], other)].concat();
        let (mine, theirs) = (own.response.as_ref(), branch(default, defeaters, other));
        let (asked, not_asked) = if whole { (mine, theirs) } else { (theirs, mine) };
        let contrast = |is_met| Vec::from_iter(not_asked.map(|it| Step::Meets(it, is_met)));
        if not_asked.is_some() {
            endings.obeying.push(([start.clone(), contrast(false)].concat(), true));
        }
        if asked.is_some() {
            endings.breaking.push([start.clone(), contrast(true)].concat());
        }
        if other.is_none() {
            plain.push(([start, asked.map_or(Vec::new(), plainly)].concat(), false));
        }
    }
    endings.obeying.extend(plain);
    Some(endings)
}

/// A part of a condition, with the truth that a point gives it.
struct Part<'s> {
    /// It has that truth, and the other parts leave the decision to it.
    decides: Steps<'s>,
    /// The truths that the whole condition can then have.
    wholes: &'static [bool],
    /// Conditions that put its numbers as near as they can be to giving it the other truth.
    boundaries: Vec<Condition>,
}

impl<'s> Part<'s> {
    /// For a point that only needs the whole condition to hold.
    fn none() -> Self {
        Part { decides: Vec::new(), wholes: &[true], boundaries: Vec::new() }
    }

    fn of(condition: &'s Condition, point: Point) -> Option<Self> {
        let Aspect::Part(truth) = point.aspect else { return None };
        match &condition.kind {
            ConditionKind::Not(inner) => Part::of(inner, point).map(|part| match part.wholes {
                [true] => Part { wholes: &[false], ..part },
                [false] => Part { wholes: &[true], ..part },
                _ => part,
            }),
            ConditionKind::Same(left, right) => (Part::of(left, point))
                .or_else(|| Part::of(right, point))
                .map(|part| Part { wholes: &[true, false], ..part }),
            ConditionKind::All(parts) | ConditionKind::Any(parts) => {
                let neutral = matches!(condition.kind, ConditionKind::All(_));
                let mut each = parts.iter().enumerate();
                let (own, mut part) = each.find_map(|(at, it)| Some((at, Part::of(it, point)?)))?;
                let others = parts.iter().enumerate().filter(|it| it.0 != own);
                part.decides.extend(others.map(|it| holds(it.1, neutral)));
                Some(part)
            }
            _ => (condition.span == point.span).then(|| Part {
                decides: vec![holds(condition, truth)],
                wholes: if truth { &[true] } else { &[false] },
                boundaries: boundaries(condition, truth),
            }),
        }
    }

    /// The ways of making it decide, the best first.
    fn values(&self) -> Vec<Steps<'s>> {
        let near = self.boundaries.iter().map(|it| vec![Step::Holds(Cow::Owned(it.clone()), true)]);
        near.chain([Vec::new()]).map(|it| [self.decides.clone(), it].concat()).collect()
    }
}

/// For `x > 5`, it is `x = 6` for true and `x = 5` for false.
fn boundaries(atom: &Condition, truth: bool) -> Vec<Condition> {
    let differences = |comparison: Comparison| {
        let fits = move |difference: &i64| comparison.accepts(difference.cmp(&0)) == truth;
        [0, 1, -1].into_iter().filter(move |it| fits(it) && !(fits(&(it - 1)) && fits(&(it + 1))))
    };
    let kinds = match &atom.kind {
        ConditionKind::Compare(left, comparison, right) => (differences(*comparison))
            .map(|it| Number::Sum(vec![right.clone(), Number::Constant(it)]))
            .map(|it| ConditionKind::Compare(left.clone(), Comparison::Equal, it))
            .collect(),
        ConditionKind::Past(Past::Count(counted, comparison, limit)) => (differences(*comparison))
            .filter(|it| limit + it >= 0)
            .map(|it| {
                ConditionKind::Past(Past::Count(counted.clone(), Comparison::Equal, limit + it))
            })
            .collect(),
        _ => Vec::new(),
    };
    kinds.into_iter().map(|kind| Condition { kind, span: atom.span }).collect()
}
