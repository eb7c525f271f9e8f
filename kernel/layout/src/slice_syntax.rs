//! Python's way of writing slices, as a macro.

/// Slices as Python writes them: `x[1:, ::2, None]` is `x.slice(s![1:, ::2, None])`.
///
/// A bound may be any expression. Put one that itself holds `::` in parentheses.
///
/// ```
/// # use stridewise_layout::{Strided, s};
/// let (cube, n) = (Strided::row_major(&[4, 4, 4])?, 2_usize);
/// assert_eq!(cube.slice(&s![1:n + 1, ::-2, -1])?, Strided::new(&[2, 2], &[16, -8], 31)?);
/// assert_eq!(cube.slice(&s![None, ..., :1])?.shape(), [1, 4, 4, 1]);
/// # Ok::<(), stridewise_layout::Error>(())
/// ```
#[macro_export]
macro_rules! s {
    (@one [[...]]) => { $crate::Slice::Ellipsis };
    (@one [[None]]) => { $crate::Slice::NewAxis };
    (@one [[$position:expr]]) => { $crate::Slice::from($position) };
    (@one [$from:tt $to:tt $($step:tt)?]) => {
        $crate::Slice::Range {
            from: $crate::s!(@bound $from),
            to: $crate::s!(@bound $to),
            step: $crate::s!(@bound $($step)?).unwrap_or(1),
        }
    };
    (@bound $([])?) => { None::<i64> };
    (@bound [$bound:expr]) => { Some($crate::Integer::widen($bound)) };

    // Tokens are sorted one at a time into: finished slices, this slice's bounds, this bound.
    (@sort [$($done:tt)*] [] []) => { vec![$($crate::s!(@one $done)),*] };
    (@sort [$($done:tt)*] [$($bounds:tt)*] $bound:tt $(, $($rest:tt)*)?) => {
        $crate::s!(@sort [$($done)* [$($bounds)* $bound]] [] [] $($($rest)*)?)
    };
    (@sort $done:tt [$($bounds:tt)*] $bound:tt : $($rest:tt)*) => {
        $crate::s!(@sort $done [$($bounds)* $bound] [] $($rest)*)
    };
    (@sort $done:tt [$($bounds:tt)*] $bound:tt :: $($rest:tt)*) => {
        $crate::s!(@sort $done [$($bounds)* $bound []] [] $($rest)*)
    };
    (@sort $done:tt $bounds:tt [$($bound:tt)*] $next:tt $($rest:tt)*) => {
        $crate::s!(@sort $done $bounds [$($bound)* $next] $($rest)*)
    };
    (@ $($mistake:tt)*) => {
        compile_error!("a slice is a position, from:to, from:to:step, None or ...")
    };
    ($($tokens:tt)*) => { $crate::s!(@sort [] [] [] $($tokens)*) };
}
