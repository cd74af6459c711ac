//! Index newtypes, and storage that keeps its allocations between cases.

/// Declares a `u32` index that only indexes vectors of the given element type.
macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident $(=> $element:ty)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            #[inline]
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        $(
            impl std::ops::Index<$name> for Vec<$element> {
                type Output = $element;
                #[inline]
                fn index(&self, id: $name) -> &$element {
                    &self[id.index()]
                }
            }

            impl std::ops::IndexMut<$name> for Vec<$element> {
                #[inline]
                fn index_mut(&mut self, id: $name) -> &mut $element {
                    &mut self[id.index()]
                }
            }
        )?
    };
}
pub(crate) use index_type;

/// A vector whose cleared elements are handed out again, with the buffers that they own.
#[derive(Debug, Default)]
pub(crate) struct Pool<T> {
    items: Vec<T>,
    used: usize,
}

impl<T: Default> Pool<T> {
    pub fn clear(&mut self) {
        self.used = 0;
    }

    /// Appends an element that may hold old contents: the caller overwrites every field.
    pub fn grow(&mut self) -> &mut T {
        if self.used == self.items.len() {
            self.items.push(T::default());
        }
        self.used += 1;
        &mut self.items[self.used - 1]
    }
}

impl<T> std::ops::Deref for Pool<T> {
    type Target = [T];
    #[inline]
    fn deref(&self) -> &[T] {
        &self.items[..self.used]
    }
}

/// With one bounds check, where a slice of those in use would take two.
impl<T> std::ops::Index<usize> for Pool<T> {
    type Output = T;
    #[inline]
    fn index(&self, index: usize) -> &T {
        debug_assert!(index < self.used);
        &self.items[index]
    }
}

impl<T> std::ops::IndexMut<usize> for Pool<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        debug_assert!(index < self.used);
        &mut self.items[index]
    }
}

impl<T> std::ops::DerefMut for Pool<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.used]
    }
}

/// Makes `buffer` hold `len` copies of `value`, reusing its allocation.
pub(crate) fn refill<T: Clone>(buffer: &mut Vec<T>, len: usize, value: T) {
    buffer.clear();
    buffer.resize(len, value);
}

/// `clone_from`, for vectors that are empty in most cases.
#[inline]
pub(crate) fn copy<T: Clone>(buffer: &mut Vec<T>, from: &Vec<T>) {
    if !buffer.is_empty() || !from.is_empty() {
        buffer.clone_from(from);
    }
}
