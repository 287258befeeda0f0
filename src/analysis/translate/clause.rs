//! The clause of the file that an atom came from.

use crate::base::source::Span;
use crate::logic::fol::Origin;

/// What a clause does in its rule, concern, purpose or relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Role {
    Trigger,
    /// An atom of a trigger's or a relation's condition.
    Condition,
    /// An atom of a defeater's condition.
    Defeater,
    Demand,
    Prohibition,
    Deadline,
    /// An event of a relation.
    Related,
    Until,
}

const ROLES: [Role; 8] = [
    Role::Trigger,
    Role::Condition,
    Role::Defeater,
    Role::Demand,
    Role::Prohibition,
    Role::Deadline,
    Role::Related,
    Role::Until,
];

/// An offset takes this many bits, which is room for the largest file in any encoding.
const OFFSET_BITS: u32 = 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Clause {
    pub span: Span,
    pub role: Role,
}

impl Role {
    pub(super) fn at(self, span: Span) -> Origin {
        let offsets = (u64::from(span.start) << OFFSET_BITS) | u64::from(span.end);
        Origin(((self as u64 + 1) << (2 * OFFSET_BITS)) | offsets)
    }
}

impl Clause {
    pub fn of(origin: Origin) -> Option<Clause> {
        let offset = |bits: u64| (bits & ((1 << OFFSET_BITS) - 1)) as usize;
        let role = *ROLES.get(((origin.0 >> (2 * OFFSET_BITS)) as usize).checked_sub(1)?)?;
        Some(Clause { span: Span::new(offset(origin.0 >> OFFSET_BITS), offset(origin.0)), role })
    }
}
