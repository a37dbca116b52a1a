#pragma once

#include "impactlab/files/output_file.hpp"
#include "impactlab/frame/frame.hpp"

namespace impactlab::analysis {

/// A CSV file with a row for each moving body and projectile in each frame.
class Trace {
 public:
  explicit Trace(const std::filesystem::path& path);

  void add(const frame::Frame& frame);
  void finish() { file_.commit(); }

 private:
  files::OutputFile file_;
};

}  // namespace impactlab::analysis
