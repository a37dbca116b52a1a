#pragma once

#include "impactlab/debugger/convert.hpp"
#include "impactlab/exchange/import/shapes.hpp"

namespace impactlab::debugger {

using exchange::bullet_file::Note;
using exchange::bullet_file::Piece;

/// A recorded shape as a scene's shapes, with compounds flattened. What cannot be had is left out,
/// and `note` is told. A plane becomes a box that reaches beyond `reach` from its origin.
std::vector<Piece> pieces_of(const capture::State& state, Id shape, double reach, const Note& note);

}  // namespace impactlab::debugger
