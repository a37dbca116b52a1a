#include "impactlab/render/palette.hpp"

#include <algorithm>
#include <array>

namespace impactlab::render {
namespace {

/// Plastic bodies with no colour take turns at these, so that neighbours can be told apart.
constexpr std::array<glm::vec3, 6> toy_colors{{{0.90F, 0.36F, 0.20F},
                                               {0.18F, 0.50F, 0.82F},
                                               {0.95F, 0.72F, 0.18F},
                                               {0.20F, 0.64F, 0.50F},
                                               {0.58F, 0.40F, 0.78F},
                                               {0.86F, 0.32F, 0.48F}}};

}  // namespace

glm::vec3 color_of(const frame::Body& body) {
  const frame::BodyInfo& info = *body.info;
  if (info.look.color) return *info.look.color;
  using enum frame::Material;
  switch (info.look.material) {
    case wood:
      return {0.62F, 0.40F, 0.22F};
    case concrete:
      return {0.57F, 0.555F, 0.525F};
    case brick:
      return {0.55F, 0.34F, 0.28F};
    case metal:
      return {0.70F, 0.72F, 0.75F};
    case rubber:
      return {0.20F, 0.20F, 0.22F};
    case grenade:
      return {0.33F, 0.39F, 0.19F};
    case glass:
      return {0.62F, 0.82F, 0.88F};
    case grid:
      return {0.53F, 0.545F, 0.565F};
    case plastic:
      break;
  }
  if (info.type == frame::BodyType::fixed) return {0.62F, 0.63F, 0.65F};
  // The pieces of one body keep one colour.
  std::size_t turn = body.id;
  if (info.splinter) {
    turn = 0;
    for (const char letter : info.source) turn += static_cast<unsigned char>(letter);
  }
  return toy_colors.at(turn % toy_colors.size());
}

glm::vec3 load_color(float load) {
  const glm::vec3 slack{0.25F, 0.88F, 0.40F};
  const glm::vec3 strained{1.0F, 0.80F, 0.15F};
  const glm::vec3 failing{1.0F, 0.16F, 0.12F};
  const float share = 2 * std::clamp(load, 0.0F, 1.0F);
  return share < 1 ? glm::mix(slack, strained, share) : glm::mix(strained, failing, share - 1);
}

glm::vec3 to_linear(const glm::vec3& srgb) {
  return srgb * (srgb * (srgb * 0.3053F + 0.6822F) + 0.0125F);  // within 0.2% of the sRGB curve
}

}  // namespace impactlab::render
