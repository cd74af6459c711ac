//! Tests that go through the whole reader.

mod shared;
