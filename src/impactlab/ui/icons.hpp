#pragma once

#include <glm/vec2.hpp>

#include <cstdint>

namespace impactlab::ui {

enum class Icon : std::uint8_t {
  scene,
  sliders,
  inspect,
  clock,
  eye,
  compare,
  camera,
  target,
  pencil,
  chart,
  dice,
  flag,
  advice,
  save,
  file,
  play,
  pause,
  step_back,
  step_forward,
  restart,
  loop,
  sound,
  muted,
  undo,
  redo,
  reset,
  close,
  plus,
  down,
  right,
  hand,
  arc,
  push,
  blast,
  hammer,
  move,
  help,
  record,
};

/// Draws into the current ImGui window, in a square of `size` pixels.
void draw_icon(Icon icon, glm::vec2 center, float size, std::uint32_t color);

}  // namespace impactlab::ui
