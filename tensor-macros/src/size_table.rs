//! The impls of the size table.

use std::collections::BTreeSet;

/// The number of self types that the way back from typenum is spread over.
const SHELVES: u64 = 64;

/// The source of the impls, for the module that declares their traits.
pub fn source() -> String {
    let shelves = (0..SHELVES).map(|shelf| {
        format!(
            "pub struct Shelf{shelf}; impl Shelved for {} {{ type Shelf = Shelf{shelf}; }}",
            unsigned(shelf)
        )
    });
    let sizes =
        tensor_core_tables::sizes::all().collect::<BTreeSet<u64>>().into_iter().map(|size| {
            let (unsigned, shelf) = (unsigned(size), size % SHELVES);
            format!(
                "#[doc(hidden)] impl OnTable for Const<{size}> {{ type Unsigned = {unsigned}; }}
             impl Holds<{unsigned}> for Shelf{shelf} {{ type Const = Const<{size}>; }}"
            )
        });
    shelves.chain(sizes).collect()
}

/// A typenum, through typenum's own aliases where it has them, which is less to parse.
fn unsigned(value: u64) -> String {
    match value {
        0..=1024 => format!("typenum::U{value}"),
        _ => format!("UInt<{}, B{}>", unsigned(value / 2), value % 2),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn spells_large_values_in_binary() {
        assert_eq!(super::unsigned(4093), "UInt<UInt<typenum::U1023, B0>, B1>");
    }
}
