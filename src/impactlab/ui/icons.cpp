#include "impactlab/ui/icons.hpp"

#include <glm/geometric.hpp>

#include <cmath>
#include <initializer_list>

#include "impactlab/ui/gui.hpp"

namespace impactlab::ui {
namespace {

constexpr float degree = 3.14159265F / 180;

/// Draws in a square from -10 to 10, with Y down.
class Quill {
 public:
  using Points = std::initializer_list<glm::vec2>;

  Quill(glm::vec2 center, float size, Color color)
      : center_(center), unit_(size / 20), color_(color), list_(*ImGui::GetWindowDrawList()) {}

  void mirror() { flip_ = -1; }

  void stroke(Points points, bool closed = false) {
    for (const glm::vec2 point : points) list_.PathLineTo(at(point));
    finish(closed);
  }
  /// Convex, and clockwise before any mirroring.
  void solid(Points points) {
    const auto count = static_cast<std::ptrdiff_t>(points.size());
    for (std::ptrdiff_t i = 0; i < count; ++i) {
      list_.PathLineTo(at(points.begin()[flip_ > 0 ? i : count - 1 - i]));
    }
    list_.PathFillConvex(color_);
  }
  void box(glm::vec2 low, glm::vec2 high) {
    stroke({low, {high.x, low.y}, high, {low.x, high.y}}, true);
  }
  void block(glm::vec2 low, glm::vec2 high) {
    solid({low, {high.x, low.y}, high, {low.x, high.y}});
  }
  void disc(glm::vec2 middle, float radius) {
    list_.AddCircleFilled(at(middle), radius * unit_, color_, 16);
  }
  void ring(glm::vec2 middle, float radius) {
    list_.AddCircle(at(middle), radius * unit_, color_, 24, width());
  }
  /// Angles in degrees, clockwise from the right.
  void arc(glm::vec2 middle, float radius, float from, float to) {
    constexpr int pieces = 16;
    for (int i = 0; i <= pieces; ++i) {
      const float angle = std::lerp(from, to, static_cast<float>(i) / pieces) * degree;
      list_.PathLineTo(at(middle + radius * glm::vec2(std::cos(angle), std::sin(angle))));
    }
    finish(false);
  }
  void head(glm::vec2 tip, glm::vec2 direction) {
    const glm::vec2 along = glm::normalize(direction) * 3.5F;
    const glm::vec2 across{-along.y, along.x};
    stroke({tip - along + across, tip, tip - along - across});
  }

 private:
  ImVec2 at(glm::vec2 point) const {
    return im(center_ + glm::vec2(flip_ * point.x, point.y) * unit_);
  }
  float width() const { return 1.7F * unit_; }
  void finish(bool closed) {
    const ImDrawFlags flags = closed ? ImDrawFlags_Closed : ImDrawFlags_None;
#if IMGUI_VERSION_NUM < 19280
    list_.PathStroke(color_, flags, width());
#else
    list_.PathStroke(color_, width(), flags);
#endif
  }

  glm::vec2 center_;
  float unit_;
  float flip_ = 1;
  Color color_;
  ImDrawList& list_;
};

/// Those of the side bar.
void draw_page_icon(Icon icon, Quill& q) {
  switch (icon) {
    case Icon::scene:
      q.stroke({{0, -9}, {8, -4.5}, {8, 4.5}, {0, 9}, {-8, 4.5}, {-8, -4.5}}, true);
      q.stroke({{-8, -4.5}, {0, 0}, {8, -4.5}});
      return q.stroke({{0, 0}, {0, 9}});
    case Icon::sliders:
      for (const glm::vec2 knob : {glm::vec2(3, -6), glm::vec2(-4, 0), glm::vec2(2, 6)}) {
        q.stroke({{-9, knob.y}, {9, knob.y}});
        q.disc(knob, 2.7F);
      }
      return;
    case Icon::inspect:
      q.ring({-2, -2}, 6.5F);
      return q.stroke({{3, 3}, {8.5, 8.5}});
    case Icon::clock:
      q.ring({0, 0}, 8.5F);
      return q.stroke({{0, -5}, {0, 0}, {4, 2.5}});
    case Icon::eye:
      q.arc({0, 5}, 11, 207, 333);
      q.arc({0, -5}, 11, 27, 153);
      return q.disc({0, 0}, 3);
    case Icon::compare:
      q.box({-9, -7}, {-2, 7});
      return q.box({2, -7}, {9, 7});
    case Icon::camera:
      q.box({-9, -6}, {3, 6});
      return q.stroke({{3, -2}, {9, -5}, {9, 5}, {3, 2}});
    case Icon::target:
      q.ring({0, 0}, 6.5F);
      q.stroke({{-10, 0}, {-3, 0}});
      q.stroke({{10, 0}, {3, 0}});
      q.stroke({{0, -10}, {0, -3}});
      return q.stroke({{0, 10}, {0, 3}});
    case Icon::pencil:
      return q.stroke({{-8, 8}, {-7, 3}, {4, -8}, {8, -4}, {-3, 7}}, true);
    case Icon::chart:
      q.stroke({{-8, -8}, {-8, 8}, {9, 8}});
      return q.stroke({{-4, 3}, {-1, -3}, {3, 1}, {8, -6}});
    case Icon::dice:
      for (const float at : {-4.0F, 0.0F, 4.0F}) q.disc({at, at}, 1.7F);
      return q.box({-8, -8}, {8, 8});
    case Icon::flag:
      q.stroke({{-6, 9}, {-6, -9}});
      return q.stroke({{-6, -8}, {8, -3.5}, {-6, 1}});
    case Icon::advice:
      q.arc({0, -3}, 6, 120, 420);
      q.stroke({{-3, 2}, {-3, 5}, {3, 5}, {3, 2}});
      return q.stroke({{-2.5, 8.5}, {2.5, 8.5}});
    case Icon::save:
      q.stroke({{-8, 3}, {-8, 8}, {8, 8}, {8, 3}});
      q.stroke({{0, -8}, {0, 3}});
      return q.head({0, 3.5}, {0, 1});
    case Icon::file:
      return q.stroke({{-9, -7}, {-3, -7}, {-1, -4}, {9, -4}, {9, 7}, {-9, 7}}, true);
    default:
      return;
  }
}

void draw_transport_icon(Icon icon, Quill& q) {
  if (icon == Icon::step_back || icon == Icon::redo) q.mirror();
  switch (icon) {
    case Icon::play:
      return q.solid({{-5, -8}, {8, 0}, {-5, 8}});
    case Icon::sound:
    case Icon::muted:
      q.block({-9, -3}, {-4, 3});
      q.solid({{-5, -3}, {0, -7}, {0, 7}, {-5, 3}});
      if (icon == Icon::muted) {
        q.stroke({{3.5, -3}, {9.5, 3}});
        return q.stroke({{9.5, -3}, {3.5, 3}});
      }
      q.arc({0, 0}, 4.5F, -45, 45);
      return q.arc({0, 0}, 8.5F, -50, 50);
    case Icon::pause:
      q.block({-6, -7}, {-2, 7});
      return q.block({2, -7}, {6, 7});
    case Icon::step_back:
    case Icon::step_forward:
      q.solid({{-6, -6.5}, {3, 0}, {-6, 6.5}});
      return q.block({3.5, -6.5}, {6, 6.5});
    case Icon::restart:
    case Icon::reset:
      q.arc({0, 0}, 7.5F, -150, 160);
      return q.stroke({{-7.5, -8.5}, {-7.5, -3}, {-2, -3}});
    case Icon::loop:
      q.stroke({{-8, 0}, {-8, -5}, {8, -5}});
      q.head({8, -5}, {1, 0});
      q.stroke({{8, 0}, {8, 5}, {-8, 5}});
      return q.head({-8, 5}, {-1, 0});
    case Icon::undo:
    case Icon::redo:
      q.stroke({{-8, -4}, {2, -4}});
      q.arc({2, 1.5}, 5.5F, -90, 90);
      q.stroke({{2, 7}, {-3, 7}});
      return q.head({-8, -4}, {-1, 0});
    case Icon::record:
      return q.disc({0, 0}, 7);
    default:
      return;
  }
}

void draw_tool_icon(Icon icon, Quill& q) {
  switch (icon) {
    case Icon::close:
      q.stroke({{-5, -5}, {5, 5}});
      return q.stroke({{5, -5}, {-5, 5}});
    case Icon::plus:
      q.stroke({{-7, 0}, {7, 0}});
      return q.stroke({{0, -7}, {0, 7}});
    case Icon::down:
      return q.stroke({{-5, -2}, {0, 3}, {5, -2}});
    case Icon::right:
      return q.stroke({{-2, -5}, {3, 0}, {-2, 5}});
    case Icon::hand:
      return q.stroke({{-6, -8}, {8, -1}, {1.5, 1.5}, {-1.5, 8}}, true);
    case Icon::arc:
      q.arc({1, 7}, 10, 180, 280);
      return q.disc({7, -1}, 3);
    case Icon::push:
      q.stroke({{-9, 0}, {3, 0}});
      q.head({3, 0}, {1, 0});
      return q.block({6, -7}, {9, 7});
    case Icon::hammer:
      q.stroke({{-8, 8}, {2, -2}});
      return q.stroke({{-1, -6}, {2, -9}, {9, -2}, {6, 1}, {-1, -6}});
    case Icon::blast:
      for (int ray = 0; ray < 8; ++ray) {
        const float angle = static_cast<float>(ray) * 45 * degree;
        const glm::vec2 out{std::cos(angle), std::sin(angle)};
        q.stroke({out * 4.0F, out * (ray % 2 == 0 ? 10.0F : 7.5F)});
      }
      return;
    case Icon::move:
      for (const glm::vec2 out :
           {glm::vec2(9, 0), glm::vec2(0, 9), glm::vec2(-9, 0), glm::vec2(0, -9)}) {
        q.stroke({{0, 0}, out});
        q.head(out, out);
      }
      return;
    case Icon::help:
      q.arc({0, -4}, 4.2F, 180, 420);
      q.stroke({{2.1, -0.4}, {0, 1}, {0, 3.5}});
      return q.disc({0.5, 8}, 1.4F);
    default:
      return;
  }
}

}  // namespace

void draw_icon(Icon icon, glm::vec2 center, float size, std::uint32_t color) {
  Quill quill(center, size, color);
  draw_page_icon(icon, quill);
  draw_transport_icon(icon, quill);
  draw_tool_icon(icon, quill);
}

}  // namespace impactlab::ui
