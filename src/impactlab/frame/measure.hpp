#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "impactlab/frame/frame.hpp"

namespace impactlab::frame {

/// A number or a vector that can be read off a part of a frame. Flags read as 0 or 1.
template <class Subject>
struct Quantity {
  std::string_view key;
  std::string_view unit;
  enum Kind : std::uint8_t { number, count, flag, vector, quaternion } kind;
  glm::dvec4 (*read)(const Subject&);
};

/// Everything that reports, plots, sweeps and expectations can name.
std::span<const Quantity<Body>> body_quantities();              ///< `bodies.NAME.KEY`
std::span<const Quantity<Joint>> joint_quantities();            ///< `joints.NAME.KEY`
std::span<const Quantity<Projectile>> projectile_quantities();  ///< `projectiles.NAME.KEY`
std::span<const Quantity<Ray>> ray_quantities();                ///< `rays.NAME.KEY`
std::span<const Quantity<Frame>> metric_quantities();           ///< `metrics.KEY`

/// One number of a frame, named by a path such as `bodies.ball.position.1` or `metrics.energy`.
class Measure {
 public:
  /// Throws std::invalid_argument, with the choices, if the path can lead to no number.
  explicit Measure(std::string_view path);

  /// Nothing while the frame has no such body, joint, projectile or ray.
  std::optional<double> read(const Frame& frame) const;

  std::string_view unit() const { return unit_; }
  /// The body, joint, projectile or ray that it is about; empty for a metric.
  const std::string& subject() const { return subject_; }

 private:
  template <class Subject>
  void choose(std::span<const Quantity<Subject>> quantities, std::string_view rest);

  enum class Section : std::uint8_t { bodies, joints, projectiles, rays, metrics };
  Section section_ = Section::metrics;
  std::string subject_;
  std::size_t quantity_ = 0;
  int component_ = 0;
  std::string_view unit_;
};

}  // namespace impactlab::frame
