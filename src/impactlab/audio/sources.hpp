#pragma once

#include <span>
#include <vector>

#include "impactlab/audio/sound.hpp"
#include "impactlab/frame/frame.hpp"

namespace impactlab::audio {

/// All the sliding and rolling on one material, at one moment.
struct Rubbing {
  frame::Material material = frame::Material::plastic;
  glm::vec3 position{0};
  float power = 0;  ///< The load times the speed of slipping, W. Rolling counts for a little.
  float speed = 0;  ///< m/s.
  float slip = 0;   ///< The share of the power that comes from sliding.
};

/// Says what there is to hear in the frames of a run.
class Sources {
 public:
  /// The impacts and the events are those since the frame that it was last given.
  std::vector<Sound> sounds(const frame::Frame& frame, std::span<const frame::Impact> impacts,
                            std::span<const frame::Event> events);

 private:
  Sound knock_of(const frame::Frame& frame, const frame::Impact& impact) const;
  Sound sound_of(const frame::Frame& frame, const frame::Event& event) const;
  Resonator named(const frame::Frame& frame, const std::string& name) const;

  // As in the last frame, for what has gone or stopped since.
  frame::Bodies bodies_;
  std::vector<frame::Projectile> projectiles_;
};

std::vector<Rubbing> rubbing_in(const frame::Frame& frame);

}  // namespace impactlab::audio
