//! The crate's tests are one program, since each further one would be compiled and linked anew.

mod accuracy;
mod backends_agree;
mod errors;
mod everyday;
mod gradients;
mod graphs;
mod indexing;
mod known_answers;
mod ladders;
mod observers;
mod own_kernels;
mod packs_and_views;
mod writes;
