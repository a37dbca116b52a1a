#include "impactlab/audio/substance.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace impactlab::audio {

const Substance& substance_of(frame::Material material) {
  static constexpr Substance plastic{1500, 1100, 0.035F, 2600, 0.8F, 0.25F};
  static constexpr Substance wood{2800, 600, 0.028F, 2400, 1, 0.35F};
  static constexpr Substance concrete{3000, 2400, 0.07F, 5000, 0.35F, 0.9F};
  static constexpr Substance brick{2600, 1900, 0.05F, 4200, 0.5F, 0.9F};
  static constexpr Substance metal{5100, 7800, 0.0014F, 8000, 1, 0.2F};
  static constexpr Substance rubber{120, 1100, 0.15F, 350, 0.8F, 0.1F};
  static constexpr Substance filled_shell{4000, 3000, 0.007F, 6500, 0.9F, 0.25F};
  static constexpr Substance glass{5400, 2500, 0.0024F, 12'000, 1, 0.25F};
  // In the order of frame::Material.
  static constexpr std::array all{plastic, wood,         concrete, brick,   metal,
                                  rubber,  filled_shell, glass,    concrete};
  return all.at(static_cast<std::size_t>(material));
}

// A thin free bar bends at 1.028 c h / L². A stubby one cannot exceed its lengthwise mode, c / 2L.
float Resonator::pitch() const {
  const float speed = substance_of(material).wave_speed;
  const float bending = 1.028F * speed * thickness / (length * length);
  const float lengthwise = speed / (2 * length);
  // What lies outside this range is drawn into it, in order, so that every body can be heard.
  constexpr float lowest = 70;
  constexpr float highest = 5500;
  return lowest + 1 / std::hypot(1 / bending, 1 / lengthwise, 1 / highest);
}

Resonator resonator_of(const frame::BodyInfo& info) {
  Resonator resonator{.material = info.look.material, .mass = info.mass};
  if (!info.model) return resonator;
  const glm::vec3 size = glm::clamp(info.model->high - info.model->low, 1e-3F, 1e3F);
  resonator.length = std::max({size.x, size.y, size.z});
  resonator.thickness = std::min({size.x, size.y, size.z});
  if (info.mass > 0) {
    // A ball fills half of its box. What fills less is taken for a shell, such as a crate.
    const float solid = substance_of(resonator.material).density * size.x * size.y * size.z / 2;
    const float fill = std::clamp(info.mass / solid, 0.15F, 1.0F);
    resonator.thickness *= fill * fill;
  }
  return resonator;
}

}  // namespace impactlab::audio
