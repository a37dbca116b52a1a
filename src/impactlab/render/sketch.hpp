#pragma once

#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include <span>
#include <vector>

#include "impactlab/frame/body.hpp"

namespace impactlab::render {

struct Pen {
  glm::vec4 color{1};   ///< sRGB and opacity.
  float width = 2;      ///< In pixels, before `View::pen_scale`.
  bool on_top = false;  ///< Whether it also shows where bodies hide it.
  bool glows = false;   ///< Whether it only adds light, like a spark.
};

/// Smooth lines and dots in the world, with widths in pixels: aim arcs, gizmos, overlays.
class Sketch {
 public:
  /// A line with round ends, laid out as the GPU reads it.
  struct Stroke {
    glm::vec3 from;
    float width;
    glm::vec3 to;
    float manner;  ///< 1 on top, -1 glowing, or else 0.
    glm::vec4 color;
  };

  void line(const glm::vec3& from, const glm::vec3& to, const Pen& pen);
  void path(std::span<const glm::vec3> points, const Pen& pen);
  /// A disc as wide as the pen.
  void dot(const glm::vec3& point, const Pen& pen);
  void arrow(const glm::vec3& from, const glm::vec3& to, const Pen& pen);
  /// The points `center + cos(a) * u + sin(a) * v` for angles `a` between `from` and `to`.
  void arc(const glm::vec3& center, const glm::vec3& u, const glm::vec3& v, float from, float to,
           const Pen& pen);
  void circle(const glm::vec3& center, const glm::vec3& normal, float radius, const Pen& pen);
  void sphere(const frame::Pose& pose, float radius, const Pen& pen);
  void box(const frame::Pose& pose, const glm::vec3& low, const glm::vec3& high, const Pen& pen);
  /// X in red, Y in green and Z in blue, each with the pen's width and opacity.
  void axes(const frame::Pose& pose, float length, const Pen& pen);

  void append(const Sketch& other);
  void clear() { strokes_.clear(); }
  std::span<const Stroke> strokes() const { return strokes_; }

 private:
  std::vector<Stroke> strokes_;
};

}  // namespace impactlab::render
