#pragma once

#include "impactlab/capture/reader.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/files/inputs.hpp"

namespace impactlab::debugger {

/// Does work that reads a capture, and turns its damage into a files::InputError.
template <class Work>
auto reading(const std::filesystem::path& path, const Work& work) {
  try {
    return work();
  } catch (const capture::ReadError& error) {
    throw files::InputError({path.string()}, error.what());
  }
}

inline capture::Reader open_reader(const std::filesystem::path& path) {
  files::note_input(path);
  capture::Reader reader = reading(path, [&] { return capture::Reader(path); });
  if (reader.size() == 0)
    throw files::InputError({path.string()}, "the capture holds no whole step");
  return reader;
}

}  // namespace impactlab::debugger
