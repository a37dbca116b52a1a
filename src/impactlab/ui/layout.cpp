#include <algorithm>
#include <cmath>

#include "impactlab/ui/bars.hpp"

namespace impactlab::ui {

Layout lay_out(glm::vec2 window, bool panels, bool page, bool plots, bool lanes) {
  if (!panels) return {.view = {{0, 0}, window}};
  const float top = em(2.7F);
  const float rail = em(4.4F);
  const float page_width = std::round(std::clamp(window.x * 0.24F, em(22), em(26)));
  const float left = rail + (page ? page_width : 0);
  const float transport = window.y - em(3);
  const float plots_height = std::round(std::clamp(window.y * 0.21F, em(9), em(15)));
  const float lanes_top = transport - (lanes ? em(3.4F) : 0);
  const float bottom = lanes_top - (plots ? plots_height : 0);
  return {.top_bar = {{0, 0}, {window.x, top}},
          .rail = {{0, top}, {rail, window.y}},
          .page = {{rail, top}, {left, window.y}},
          .view = {{left, top}, {window.x, bottom}},
          .plots = {{left, bottom}, {window.x, lanes_top}},
          .lanes = {{left, lanes_top}, {window.x, transport}},
          .transport = {{left, transport}, window}};
}

}  // namespace impactlab::ui
