//! The equations of `einsum`, as its macro and its function both read them.

/// What stands for the axes that have no letter.
pub const ELLIPSIS: &str = "...";

/// An equation with no spaces, such as `ij,jk->ik`.
#[derive(Clone, Copy)]
pub struct Equation<'a> {
    inputs: &'a str,
    output: Option<&'a str>,
}

impl<'a> Equation<'a> {
    /// The equation for this many `operands`, or what is wrong with it.
    #[inline]
    pub fn parse(text: &'a str, operands: usize) -> Result<Self, &'static str> {
        let (inputs, output) = text.split_once("->").map_or((text, None), |it| (it.0, Some(it.1)));
        let equation = Self { inputs, output };
        let is_term = |term: &str| {
            let mut letters = term.splitn(2, ELLIPSIS).flat_map(str::bytes);
            letters.all(|letter| letter.is_ascii_alphabetic())
        };
        let result = output.unwrap_or_default();
        let mut letters = result.matches(char::is_alphabetic);
        if !equation.terms().chain(output).all(is_term) {
            Err("a term may hold only the letters a to z and A to Z, and one `...`")
        } else if equation.terms().count() != operands {
            Err("it needs one term for each operand")
        } else if letters.clone().any(|letter| result.matches(letter).count() > 1) {
            Err("an index of the result is repeated")
        } else if letters.any(|letter| !inputs.contains(letter)) {
            Err("an index of the result belongs to no operand")
        } else {
            Ok(equation)
        }
    }

    /// Each operand's indices.
    #[inline]
    pub fn terms(self) -> impl Iterator<Item = &'a str> {
        self.inputs.split(',')
    }

    /// The result's indices. Without an arrow they are any ellipsis, and then the letters that occur
    /// once, in ASCII's order.
    #[inline]
    pub fn result(self) -> impl Iterator<Item = char> {
        let implied = if self.output.is_none() { self.inputs } else { "" };
        let rest = if implied.contains(ELLIPSIS) { ELLIPSIS } else { "" };
        let single = ('A'..='z').filter(move |&letter| implied.matches(letter).count() == 1);
        self.output.unwrap_or(rest).chars().chain(single)
    }
}

/// The indices that the product of the terms up to `last` keeps, for later terms or the result.
pub fn kept<Term: AsRef<[u8]> + FromIterator<u8>>(
    terms: &[Term],
    last: usize,
    result: &[u8],
) -> Term {
    let (done, later) = terms.split_at(last + 1);
    if later.is_empty() {
        return result.iter().copied().collect();
    }
    let has = |terms: &[Term], index| terms.iter().any(|term| term.as_ref().contains(&index));
    (0..=u8::MAX).filter(|&it| has(done, it) && (has(later, it) || result.contains(&it))).collect()
}
