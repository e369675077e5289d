//! Sizes and other integers that may be known only when the model runs.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::{Add, Mul, Sub};

use super::{Builder, Wire};
use crate::evaluate;
use crate::kernels::element::DType;
use crate::kernels::functions::BinaryOp;
use crate::primitives::Value;
use crate::primitives::graph::Kind;
use crate::primitives::primitive::{Binary, Identity, Ones, Op, Select, SizeOf};

/// A polynomial whose variables, its atoms, are `i64` scalars of the graph. It wraps as they do.
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Int {
    constant: i64,
    /// The coefficient of each product of atoms, which are sorted. None is zero.
    terms: BTreeMap<Vec<usize>, i64>,
}

#[derive(Clone, Default)]
pub(super) struct Atom {
    /// Whether it is never negative.
    pub is_size: bool,
    pub name: Option<&'static str>,
    /// The sizes that broadcast to it, if that is how it came about.
    stretched: BTreeSet<Int>,
}

/// What a node computes.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Formula {
    Polynomial(Int),
    Function(&'static str, Int, Int),
    Stretched(BTreeSet<Int>),
    Ones(Int),
    Permuted(usize, Vec<usize>),
}

impl From<i64> for Int {
    fn from(constant: i64) -> Self {
        Self { constant, terms: BTreeMap::new() }
    }
}

impl From<i32> for Int {
    fn from(constant: i32) -> Self {
        i64::from(constant).into()
    }
}

impl From<usize> for Int {
    fn from(size: usize) -> Self {
        i64::try_from(size).unwrap_or(i64::MAX).into()
    }
}

impl From<&Int> for Int {
    fn from(int: &Int) -> Self {
        int.clone()
    }
}

impl Int {
    pub(super) fn atom(id: usize) -> Self {
        Self { constant: 0, terms: [(vec![id], 1)].into() }
    }

    pub fn fixed(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The number, if it is known and can be a size.
    pub fn size(&self) -> Option<usize> {
        self.fixed()?.try_into().ok()
    }

    pub fn is(&self, number: i64) -> bool {
        self.fixed() == Some(number)
    }

    /// Whether both are numbers, and not the same.
    pub fn differs(&self, other: &Self) -> bool {
        self.fixed().zip(other.fixed()).is_some_and(|(a, b)| a != b)
    }

    pub(super) fn as_atom(&self) -> Option<usize> {
        let id = *self.terms.keys().next()?.first()?;
        (*self == Self::atom(id)).then_some(id)
    }

    /// A larger polynomial is made an atom, so that products of them cannot grow without bound.
    pub(super) fn is_small(&self) -> bool {
        self.terms.len() <= 6 && self.terms.keys().all(|atoms| atoms.len() <= 6)
    }

    fn each(&self) -> impl Iterator<Item = (&[usize], i64)> {
        let terms = self.terms.iter().map(|(atoms, &times)| (&atoms[..], times));
        terms.chain((self.constant != 0).then_some((&[][..], self.constant)))
    }

    fn include(&mut self, atoms: Vec<usize>, times: i64) {
        if atoms.is_empty() {
            self.constant = self.constant.wrapping_add(times);
        } else if let sum @ (..=-1 | 1..) =
            self.terms.remove(&atoms).unwrap_or(0).wrapping_add(times)
        {
            self.terms.insert(atoms, sum);
        }
    }

    /// The quotient, if `divisor` has one term that divides each of these.
    fn divided(&self, divisor: &Self) -> Option<Self> {
        let mut terms = divisor.each();
        let (factors, by) = terms.next().filter(|_| terms.next().is_none())?;
        let mut quotient = Self::default();
        for (atoms, times) in self.each() {
            let mut left = atoms.to_vec();
            for factor in factors {
                left.remove(left.iter().position(|atom| atom == factor)?);
            }
            quotient.include(left, (times.checked_rem(by)? == 0).then(|| times / by)?);
        }
        Some(quotient)
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.fixed() {
            Some(number) => write!(f, "{number}"),
            None => f.write_str("None"),
        }
    }
}

macro_rules! operators {
    ($($name:ident $method:ident |$a:ident, $b:ident| $body:expr;)*) => {$(
        impl<B: Into<Int>> $name<B> for &Int {
            type Output = Int;

            fn $method(self, other: B) -> Int {
                fn $method($a: &Int, $b: Int) -> Int {
                    $body
                }
                $method(self, other.into())
            }
        }

        impl<B: Into<Int>> $name<B> for Int {
            type Output = Int;

            fn $method(self, other: B) -> Int {
                (&self).$method(other)
            }
        }
    )*};
}

operators! {
    Add add |a, b| a.each().fold(b, |mut sum, (atoms, times)| {
        sum.include(atoms.to_vec(), times);
        sum
    });
    Sub sub |a, b| a + b * -1;
    Mul mul |a, b| {
        let mut product = Int::default();
        for (left, right) in a.each().flat_map(|left| b.each().map(move |right| (left, right))) {
            let mut atoms = [left.0, right.0].concat();
            atoms.sort_unstable();
            product.include(atoms, left.1.wrapping_mul(right.1));
        }
        product
    };
}

impl Builder {
    /// A scalar node that is taken as it is, with nothing folded or followed.
    fn scalar_call(&self, op: impl Into<Op>, x: &[Wire<'_>], dtype: DType) -> Wire<'_> {
        let scalar = self.add(Kind::Call(evaluate::call(op)), x, dtype, Some(&[]));
        self.entries.borrow_mut()[scalar.id].is_constant = x.iter().all(|x| x.is_constant());
        scalar
    }

    pub(super) fn once<'a>(
        &'a self,
        formula: Formula,
        make: impl FnOnce() -> Wire<'a>,
    ) -> Wire<'a> {
        let known = self.formulas.borrow().get(&formula).copied();
        let id = known.unwrap_or_else(|| make().id);
        if !self.has_failed() {
            self.formulas.borrow_mut().insert(formula, id);
        }
        Wire { builder: self, id }
    }

    /// An `i64` scalar as an atom.
    pub(super) fn atom(&self, scalar: Wire<'_>, is_size: bool) -> Int {
        let entry = &mut self.entries.borrow_mut()[scalar.id];
        entry.atom.is_size |= is_size;
        entry.items.get_or_insert_with(|| [Int::atom(scalar.id)].into());
        Int::atom(scalar.id)
    }

    /// An integer scalar that is a size. If it is negative, the run fails where it is used as one.
    pub fn size_from(&self, scalar: Wire<'_>) -> Int {
        let scalar = scalar.cast(DType::I64).reshape(&[]);
        match scalar.items().as_deref() {
            Some([item]) if item.fixed().is_some() || self.is_size(item) => item.clone(),
            _ => {
                let own = self.scalar_call(Identity::StopGradient, &[scalar], DType::I64);
                self.atom(own, true)
            }
        }
    }

    /// The size of an axis of which nothing is known.
    pub(super) fn measure(&self, x: Wire<'_>, axis: usize) -> Int {
        self.atom(self.scalar_call(SizeOf(axis), &[x], DType::I64), true)
    }

    /// Gives an open size the name under which types show it.
    pub fn name_size(&self, size: &Int, name: Option<&'static str>) {
        if let Some(id) = size.as_atom() {
            self.entries.borrow_mut()[id].atom.name = name;
        }
    }

    /// `int` as an `i64` scalar.
    pub fn scalar(&self, int: impl Into<Int>) -> Wire<'_> {
        let int = int.into();
        let number = |number: i64| self.constant(Value::scalar(number));
        if let Some(fixed) = int.fixed() {
            return number(fixed);
        } else if let Some(id) = int.as_atom() {
            return Wire { builder: self, id };
        }
        self.once(Formula::Polynomial(int.clone()), || {
            let join = |op| move |a, b| self.scalar_call(Binary(op), &[a, b], DType::I64);
            let terms = int.each().filter_map(|(atoms, times)| {
                let factors = atoms.iter().map(|&id| Wire { builder: self, id });
                let times = (times != 1 || atoms.is_empty()).then(|| number(times));
                factors.chain(times).reduce(join(BinaryOp::Mul))
            });
            let sum = terms.reduce(join(BinaryOp::Add)).expect("it is not a constant");
            self.entries.borrow_mut()[sum.id].items = Some([int.clone()].into());
            sum
        })
    }

    /// A vector of `len` ones.
    pub(super) fn ones(&self, len: &Int) -> Wire<'_> {
        self.once(Formula::Ones(len.clone()), || {
            let dims = [Some(len.clone())];
            self.stated(evaluate::call(Ones), &[self.scalar(len)], DType::I64, Some(&dims))
        })
    }

    /// Whether `int` is never negative.
    pub fn is_size(&self, int: &Int) -> bool {
        let entries = self.entries.borrow();
        int.each().all(|(atoms, times)| {
            (0..1 << 40).contains(&times) && atoms.iter().all(|&id| entries[id].atom.is_size)
        })
    }

    pub(super) fn tamed(&self, int: Int) -> Int {
        if int.is_small() { int } else { self.atom(self.scalar(&int), self.is_size(&int)) }
    }

    pub fn product(&self, ints: &[Int]) -> Int {
        ints.iter().fold(1.into(), |product, int| match product.fixed().zip(int.fixed()) {
            Some((a, b)) => a.saturating_mul(b).into(),
            None => self.tamed(product * int),
        })
    }

    fn function(&self, op: BinaryOp, a: Int, b: Int, is_size: bool) -> Int {
        let make = || self.scalar_call(Binary(op), &[self.scalar(&a), self.scalar(&b)], DType::I64);
        self.atom(self.once(Formula::Function(op.name(), a.clone(), b.clone()), make), is_size)
    }

    /// The quotient, rounded down.
    pub fn quotient(&self, a: impl Into<Int>, b: impl Into<Int>) -> Int {
        let (a, b) = (a.into(), b.into());
        if let Some(exact) = a.divided(&b) {
            return exact;
        } else if let Some(by @ 1..) = b.fixed()
            && let Some(whole) = (&a - a.constant).divided(&b)
        {
            return whole + a.constant.div_euclid(by);
        }
        let is_size = self.is_size(&a) && self.is_size(&b);
        self.function(BinaryOp::FloorDiv, a, b, is_size)
    }

    /// Whether `a <= b`, if that is known.
    pub fn at_most(&self, a: &Int, b: &Int) -> Option<bool> {
        let is_huge = |int: &Int| int.fixed().is_some_and(|number| number >= 1 << 62);
        match a.fixed().zip(b.fixed()) {
            Some((a, b)) => Some(a <= b),
            None if is_huge(b) && self.is_size(a) || self.is_size(&(b - a)) => Some(true),
            None if is_huge(a) && self.is_size(b) || self.is_size(&(a - b - 1)) => Some(false),
            None => None,
        }
    }

    pub fn least(&self, a: impl Into<Int>, b: impl Into<Int>) -> Int {
        self.extreme(BinaryOp::Minimum, a.into(), b.into())
    }

    pub fn most(&self, a: impl Into<Int>, b: impl Into<Int>) -> Int {
        self.extreme(BinaryOp::Maximum, a.into(), b.into())
    }

    fn extreme(&self, op: BinaryOp, a: Int, b: Int) -> Int {
        let (sizes, is_least) = ([&a, &b].map(|int| self.is_size(int)), op == BinaryOp::Minimum);
        match self.at_most(&a, &b).or_else(|| self.at_most(&b, &a).map(|holds| !holds)) {
            Some(a_is_less) if a_is_less == is_least => a,
            Some(_) => b,
            None if is_least => self.function(op, a, b, sizes[0] && sizes[1]),
            None => self.function(op, a, b, sizes[0] || sizes[1]),
        }
    }

    /// The size that two broadcast to, unless they cannot.
    pub fn stretched(&self, a: &Int, b: &Int) -> Option<Int> {
        match (a.fixed(), b.fixed()) {
            _ if a == b => return Some(a.clone()),
            (Some(1), _) => return Some(b.clone()),
            (_, Some(1)) | (Some(_), None) => return Some(a.clone()),
            (None, Some(_)) => return Some(b.clone()),
            (Some(_), Some(_)) => return None,
            (None, None) => {}
        }
        let [(mut sizes, name), (others, other_name)] = [a, b].map(|size| {
            let atom = size.as_atom().map(|id| self.entries.borrow()[id].atom.clone());
            let Atom { stretched, name, .. } = atom.unwrap_or_default();
            (
                if (1..16).contains(&stretched.len()) { stretched } else { [size.clone()].into() },
                name,
            )
        });
        sizes.extend(others);
        let size = self.once(Formula::Stretched(sizes.clone()), || {
            let [a, b, one] = [a, b, &1.into()].map(|size| self.scalar(size));
            let is_one = self.scalar_call(Binary(BinaryOp::Equal), &[a, one], DType::Bool);
            self.scalar_call(Select, &[is_one, b, a], DType::I64)
        });
        let name = name.filter(|_| name == other_name);
        self.entries.borrow_mut()[size.id].atom = Atom { is_size: true, name, stretched: sizes };
        Some(self.atom(size, true))
    }
}
