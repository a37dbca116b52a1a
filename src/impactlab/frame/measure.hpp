#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "impactlab/frame/frame.hpp"

namespace impactlab::frame {

/// A number or a vector that can be read off a part of a frame. Flags read as 0 or 1, and
/// what there is none of yet as not a number.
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
std::span<const Quantity<Region>> region_quantities();          ///< `regions.NAME.KEY`
std::span<const Quantity<Breakable>> breakable_quantities();    ///< `breakables.NAME.KEY`
std::span<const Quantity<Frame>> metric_quantities();           ///< `metrics.KEY`

/// One number of a frame, named by a path such as `bodies.ball.position.1` or `metrics.energy`.
/// A body or projectile can also be related to something else, as in `bodies.ball.distance.crate`
/// or `bodies.ball.passed.window`.
class Measure {
 public:
  /// Throws std::invalid_argument, with the choices, if the path can lead to no number.
  explicit Measure(std::string_view path);

  /// Nothing while the frame has no such subject, or the subject no such value.
  std::optional<double> read(const Frame& frame) const;

  std::string_view unit() const { return unit_; }
  bool is_flag() const { return is_flag_; }
  bool is_count() const { return is_count_; }
  /// The name of what it is about; empty for a metric.
  const std::string& subject() const { return subject_; }
  /// What a relation is to: a region, or for a distance also a body or projectile. Otherwise empty.
  const std::string& other() const { return other_; }
  bool is_distance() const { return relation_ == Relation::distance; }

 private:
  template <class Subject>
  void choose(std::span<const Quantity<Subject>> quantities, std::string_view rest);
  bool choose_relation(std::string_view rest);
  std::optional<double> read_relation(const Frame& frame) const;

  enum class Section : std::uint8_t {
    bodies,
    joints,
    projectiles,
    rays,
    regions,
    breakables,
    metrics
  };
  enum class Relation : std::uint8_t { distance, inside, entered, passed, entry_time, none };
  Relation relation_ = Relation::none;
  std::string other_;
  bool is_flag_ = false;
  bool is_count_ = false;
  Section section_ = Section::metrics;
  std::string subject_;
  std::size_t quantity_ = 0;
  int component_ = 0;
  std::string_view unit_;
};

}  // namespace impactlab::frame
