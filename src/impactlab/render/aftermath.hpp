#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <set>
#include <string>

#include "impactlab/render/walls.hpp"

namespace impactlab::render {

/// Something that threw up fire, dust, chips or sparks. Each particle follows from it and its age.
struct Burst {
  enum class Kind : std::uint8_t { blast, impact, crack, shot };
  /// Seconds after which nothing of it is left.
  static constexpr double longest = 10;

  Kind kind = Kind::blast;
  double time = 0;
  glm::vec3 position{0};
  glm::vec3 normal{0, 1, 0};  ///< Of the surface that was struck.
  glm::vec3 velocity{0};      ///< Of what it came from.
  float size = 1;             ///< About the radius of its cloud, m.
  frame::Material material = frame::Material::concrete;
  glm::vec3 color{1};  ///< Of that surface; sRGB.
  bool sparks = false;
  std::uint64_t seed = 0;
  glm::vec3 gravity{0};
  std::shared_ptr<const std::vector<Wall>> walls;
};

/// Soot or a hole on a body. It lies in the frame of the body's pattern, which its pieces share.
struct Mark {
  enum class Kind : std::uint8_t { scorch, hole, cracks };

  Kind kind = Kind::scorch;
  double time = 0;
  std::string owner;  ///< The body's name, from before it broke.
  glm::vec3 centre{0};
  glm::vec3 normal{0};  ///< Of the surface around a hole.
  float radius = 0;
  glm::vec2 chance{0};                             ///< Two random numbers.
  std::shared_ptr<const std::vector<Wall>> walls;  ///< That keep soot off parts of a static body.
};

/// The ground of a run, and how far out its bodies stand at the start.
struct Site {
  std::optional<float> floor_level;  ///< Of a wide, level, static box.
  bool bare_floor = false;           ///< That floor is concrete of no stated colour.
  float extent = 0;                  ///< From the Y axis, m.
};

/// What a run has left behind: its bursts and marks, each with its time, so that any moment up to
/// the last can be drawn. Memory is bounded; the oldest are forgotten.
class Aftermath {
 public:
  /// Call it with each step's frame, in order.
  void add(const frame::Frame& frame);

  const std::deque<std::shared_ptr<const Burst>>& bursts() const { return bursts_; }
  const std::deque<std::shared_ptr<const Mark>>& marks() const { return marks_; }
  const Site& site() const { return site_; }

  /// The name under which a body's marks are kept.
  std::string_view owner_of(const frame::BodyInfo& info) const;

 private:
  void add_blast(const frame::Frame& frame, const frame::Blast& blast);
  void add_shot(const frame::Frame& frame, const frame::Event& hit);
  void add_cracks(const frame::Frame& frame);
  void add_impacts(const frame::Frame& frame);
  void keep(const frame::Frame& frame, Burst burst);
  void keep(const frame::Body& body, const frame::Pose& pose, Mark mark);

  std::deque<std::shared_ptr<const Burst>> bursts_;
  std::deque<std::shared_ptr<const Mark>> marks_;
  Site site_;
  std::set<std::string, std::less<>> wholes_;  ///< The breakable bodies, before they broke.
  std::shared_ptr<const std::vector<Wall>> walls_;
  double walls_time_ = 0;
  std::optional<double> time_;
  frame::BodyId next_id_ = 0;
  double allowance_ = 0;  ///< How many impacts may yet raise dust; it grows with time.
};

}  // namespace impactlab::render
