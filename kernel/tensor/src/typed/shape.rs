//! Shapes in which each length is known either to the compiler or only at run time.

/// The length of one axis: a `usize` is dynamic, and a [`Const`] is static.
#[diagnostic::on_unimplemented(message = "a length is a `usize` or a `Const::<N>`, not `{Self}`")]
pub trait Length: Copy {
    /// The length, if the type alone tells it.
    const STATIC: Option<usize>;

    /// The length.
    fn get(self) -> usize;

    /// The length cut down to `room`, which a static one cannot be.
    #[must_use]
    fn clipped(self, _room: usize) -> Self {
        self
    }
}

/// A length that is part of the type. It takes no memory, and loops over it can be unrolled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Const<const N: usize>;

impl<const N: usize> Length for Const<N> {
    const STATIC: Option<usize> = Some(N);

    #[inline(always)]
    fn get(self) -> usize {
        N
    }
}

impl Length for usize {
    const STATIC: Option<usize> = None;

    #[inline(always)]
    fn get(self) -> usize {
        self
    }

    #[inline(always)]
    fn clipped(self, room: usize) -> usize {
        self.min(room)
    }
}

/// A tuple of `RANK` lengths, from one to six.
#[diagnostic::on_unimplemented(
    message = "expected a tuple of {RANK} lengths, such as `(rows, Const::<3>)`, not `{Self}`"
)]
pub trait Shape<const RANK: usize>: Copy {
    /// Each length that the type alone tells.
    const STATIC: [Option<usize>; RANK];

    /// Each length.
    fn lengths(self) -> [usize; RANK];

    /// The shape with its dynamic lengths cut down to `room`.
    #[must_use]
    fn clipped(self, room: [usize; RANK]) -> Self;
}

macro_rules! tuple_shapes {
    ($($rank:literal: ($($type:ident $axis:tt),*))*) => {$(
        impl<$($type: Length),*> Shape<$rank> for ($($type,)*) {
            const STATIC: [Option<usize>; $rank] = [$($type::STATIC),*];

            #[inline(always)]
            fn lengths(self) -> [usize; $rank] {
                [$(self.$axis.get()),*]
            }

            #[inline(always)]
            fn clipped(self, room: [usize; $rank]) -> Self {
                ($(self.$axis.clipped(room[$axis]),)*)
            }
        }
    )*};
}
tuple_shapes! {
    1: (A 0)
    2: (A 0, B 1)
    3: (A 0, B 1, C 2)
    4: (A 0, B 1, C 2, D 3)
    5: (A 0, B 1, C 2, D 3, E 4)
    6: (A 0, B 1, C 2, D 3, E 4, F 5)
}

/// Whether no static length of `inner` exceeds a static length of `outer`.
pub const fn may_fit<const RANK: usize>(
    inner: [Option<usize>; RANK],
    outer: [Option<usize>; RANK],
) -> bool {
    let mut axis = 0;
    while axis < RANK {
        if let (Some(inner), Some(outer)) = (inner[axis], outer[axis])
            && inner > outer
        {
            return false;
        }
        axis += 1;
    }
    true
}
