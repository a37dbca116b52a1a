#pragma once

#include <cstdint>
#include <string>

#include "impactlab/ui/document.hpp"
#include "impactlab/ui/stage.hpp"

namespace impactlab::ui {

/// Describes what the window shows, as the JSON of `--state-file`.
struct StateReport {
  const Lab& lab;
  const Document& document;
  const Selection& selection;
  const Viewpoint& viewpoint;
  const Display& display;
  const Navigation& navigation;
  const Notices& notices;
  const Stage& stage;

  /// `settled` says that no input is waiting.
  std::string text(std::int64_t frames_drawn, bool settled) const;
};

}  // namespace impactlab::ui
