//! Reads the objects and clauses that a step names.

use rustc_hash::FxHashMap;

use super::ground::{Atom, Literal, Object, Sum, Unknown};
use crate::logic::fol::{ClassId, FieldId, Int, Signature, Sort};

/// The deepest nesting of brackets that is read, so that the reader cannot overflow its stack.
const DEEPEST: usize = 1000;

/// A signature's classes and fields by name.
pub(super) struct Names<'s> {
    signature: &'s Signature,
    classes: FxHashMap<&'s str, ClassId>,
    fields: FxHashMap<(ClassId, &'s str), FieldId>,
}

impl<'s> Names<'s> {
    pub fn new(signature: &'s Signature) -> Self {
        let mut names =
            Names { signature, classes: FxHashMap::default(), fields: FxHashMap::default() };
        for (index, class) in signature.classes.iter().enumerate() {
            let id = ClassId::new(index);
            names.classes.insert(&class.name, id);
            let fields = class.fields.iter().enumerate();
            names.fields.extend(
                fields.map(|(index, field)| ((id, field.name.as_str()), FieldId::new(index))),
            );
        }
        names
    }
}

pub(super) type Parsed<T> = Result<T, String>;

pub(super) struct Parser<'p> {
    names: &'p Names<'p>,
    rest: &'p str,
    depth: usize,
}

fn fitting<T>(value: Option<T>) -> Parsed<T> {
    value.ok_or_else(|| "a number in it is too large".to_owned())
}

impl<'p> Parser<'p> {
    pub fn new(names: &'p Names<'p>, text: &'p str) -> Self {
        Parser { names, rest: text.trim_start(), depth: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        match self.rest.chars().take(20).collect::<String>().as_str() {
            "" => Err(format!("{what} is missing at its end")),
            found => Err(format!("it has `{found}` in place of {what}")),
        }
    }

    pub fn eat(&mut self, sign: &str) -> bool {
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expect(&mut self, sign: &str) -> Parsed<()> {
        if self.eat(sign) { Ok(()) } else { self.expected(&format!("`{sign}`")) }
    }

    fn take(&mut self, belongs: impl Fn(char) -> bool) -> &'p str {
        let (taken, rest) =
            self.rest.split_at(self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len()));
        self.rest = rest.trim_start();
        taken
    }

    fn word(&mut self) -> &'p str {
        self.take(|c| c == '_' || !(c.is_whitespace() || c.is_ascii_punctuation()))
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Parsed<T> {
        match self.take(|c| c.is_ascii_digit()) {
            "" => self.expected("a number"),
            digits => fitting(digits.parse().ok()),
        }
    }

    pub fn integer(&mut self) -> Parsed<Int> {
        let sign = if self.eat("-") { -1 } else { 1 };
        Ok(sign * self.number::<Int>()?)
    }

    /// A name (`?3`) or a witness (`$3`).
    pub fn numbered(&mut self, sign: &str) -> Parsed<u32> {
        self.expect(sign)?;
        self.number()
    }

    pub fn class(&mut self) -> Parsed<ClassId> {
        match self.word() {
            "" => self.expected("a class"),
            name => {
                let class = self.names.classes.get(name).copied();
                class.ok_or_else(|| format!("there is no class `{name}`"))
            }
        }
    }

    pub fn object(&mut self) -> Parsed<Object> {
        let class = self.class()?;
        self.expect("[")?;
        let mut key = Vec::new();
        for place in 0..self.names.signature[class].keys.len() {
            if place > 0 {
                self.expect(",")?;
            }
            key.push(self.sum()?);
        }
        self.expect("]")?;
        Ok(Object { class, key: key.into() })
    }

    /// The field after an object, if there is one.
    pub fn field(&mut self, object: &Object) -> Parsed<Option<FieldId>> {
        if !self.eat(".") {
            return Ok(None);
        }
        let name = self.word();
        let field = self.names.fields.get(&(object.class, name)).copied();
        field.map(Some).ok_or_else(|| format!("there is no field `{name}`"))
    }

    fn is_flag(&self, object: &Object, field: FieldId) -> bool {
        self.names.signature[object.class].fields[field.index()].sort == Sort::Boolean
    }

    pub fn clause(&mut self) -> Parsed<Vec<Literal>> {
        if self.rest == "false" {
            self.rest = "";
            return Ok(Vec::new());
        }
        let mut clause = vec![self.literal()?];
        while self.eat("|") {
            clause.push(self.literal()?);
        }
        Ok(clause)
    }

    fn literal(&mut self) -> Parsed<Literal> {
        let positive = !self.eat("not ");
        if self.rest.starts_with('?') {
            return Ok(Literal { atom: Atom::Name(self.numbered("?")?), positive });
        }
        let (start, depth) = (self.rest, self.depth);
        if let Ok(object) = self.object() {
            match self.field(&object)? {
                None => return Ok(Literal { atom: Atom::Present(object), positive }),
                Some(field) if self.is_flag(&object, field) => {
                    return Ok(Literal { atom: Atom::Flag(object, field), positive });
                }
                Some(_) => {}
            }
        }
        (self.rest, self.depth) = (start, depth);
        let left = self.sum()?;
        let is_at_most = self.eat("<=");
        if !is_at_most && !self.eat(">") {
            return self.expected("`<=` or `>`");
        }
        let literal = fitting(left.at_most(&self.sum()?))?;
        Ok(if is_at_most == positive { literal } else { !literal })
    }

    fn sum(&mut self) -> Parsed<Sum> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(format!("it has more than {DEEPEST} brackets within one another"));
        }
        let mut sum = Sum::default();
        let mut sign = if self.eat("-") { -1 } else { 1 };
        loop {
            let mut product = self.factor()?;
            while self.eat("*") {
                product = fitting(product.multiply(self.factor()?))?;
                if matches!(product.terms(), [(Unknown::Product(_), _)])
                    && self.rest.starts_with('*')
                {
                    return self.expected("brackets round a product of unknowns");
                }
            }
            sum = fitting(sum.add(sign, &product))?;
            sign = match (self.eat("+"), self.rest.starts_with('-')) {
                (true, _) => 1,
                (false, true) if self.eat("-") => -1,
                _ => break,
            };
        }
        self.depth -= 1;
        Ok(sum)
    }

    fn factor(&mut self) -> Parsed<Sum> {
        if self.eat("(") {
            let inner = self.sum()?;
            return self.expect(")").map(|()| inner);
        }
        match self.rest.chars().next() {
            Some('$') => Ok(Unknown::Witness(self.numbered("$")?).into()),
            Some('0'..='9') => self.number::<i128>().map(Sum::from),
            _ => {
                let object = self.object()?;
                match self.field(&object)? {
                    Some(field) if !self.is_flag(&object, field) => {
                        Ok(Unknown::Field(object, field).into())
                    }
                    _ => Err("it uses a truth value as a number".to_owned()),
                }
            }
        }
    }
}
