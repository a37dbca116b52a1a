#include "impactlab/render/noise.hpp"

#include <glm/common.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "impactlab/geometry/random.hpp"

namespace impactlab::render {
namespace {

constexpr int side = 512;
using Layer = std::vector<float>;

/// A random point of the unit square for each cell of a grid that wraps round.
class Lattice {
 public:
  Lattice(int cells, geometry::Random& random) : cells_(cells), points_(cells * cells) {
    for (glm::vec2& point : points_) point = {random.uniform(), random.uniform()};
  }

  glm::vec2 at(glm::ivec2 cell) const {
    return points_[(cell.y & (cells_ - 1)) * cells_ + (cell.x & (cells_ - 1))];
  }

 private:
  int cells_;  // a power of two
  std::vector<glm::vec2> points_;
};

float gradient_noise(const Lattice& lattice, glm::ivec2 cell, glm::vec2 within) {
  const auto corner = [&](int x, int y) {
    return glm::dot(lattice.at(cell + glm::ivec2(x, y)) - 0.5F, within - glm::vec2(x, y));
  };
  const glm::vec2 ease = within * within * (3.0F - 2.0F * within);
  return glm::mix(glm::mix(corner(0, 0), corner(1, 0), ease.x),
                  glm::mix(corner(0, 1), corner(1, 1), ease.x), ease.y);
}

/// Domes about scattered points, like the lobes of a cloud.
float billow_noise(const Lattice& lattice, glm::ivec2 cell, glm::vec2 within) {
  float nearest = 1;
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      const glm::vec2 way = lattice.at(cell + glm::ivec2(x, y)) + glm::vec2(x, y) - within;
      nearest = std::min(nearest, glm::dot(way, way));
    }
  }
  return -nearest;
}

/// Octaves from `coarsest` to `finest` cells across, each `falloff` times as strong as the last.
template <auto noise>
Layer octaves(int coarsest, int finest, float falloff, geometry::Random& random) {
  Layer layer(side * side, 0);
  float strength = 1;
  for (int cells = coarsest; cells <= finest; cells *= 2, strength *= falloff) {
    const Lattice lattice(cells, random);
    const float scale = static_cast<float>(cells) / side;
    for (int i = 0; i < side * side; ++i) {
      const glm::vec2 point = (glm::vec2(glm::ivec2(i % side, i / side)) + 0.5F) * scale;
      const glm::ivec2 cell(point);
      layer[i] += strength * noise(lattice, cell, point - glm::vec2(cell));
    }
  }
  return layer;
}

/// Stores a layer with its mean at one half and three standard deviations to either end.
void store(const Layer& layer, int channel, std::vector<std::uint8_t>& texels) {
  double sum = 0;
  double squares = 0;
  for (const float value : layer) {
    sum += value;
    squares += value * value;
  }
  const double mean = sum / (side * side);
  const double deviation = std::sqrt(squares / (side * side) - mean * mean);
  for (std::size_t i = 0; i < layer.size(); ++i) {
    const double value = std::clamp(0.5 + (layer[i] - mean) / (6 * deviation), 0.0, 1.0);
    texels[4 * i + channel] = static_cast<std::uint8_t>(value * 255);
  }
}

/// Stores the slopes of a channel in two, steep enough to use their range.
void store_slopes(const std::vector<std::uint8_t>& heights, int from, int to, int steepness,
                  std::vector<std::uint8_t>& texels) {
  const auto height = [&](int x, int y) {
    return heights[4 * ((y & (side - 1)) * side + (x & (side - 1))) + from];
  };
  const auto byte = [&](int rise) {
    return static_cast<std::uint8_t>(std::clamp(128 + steepness * rise, 0, 255));
  };
  for (int i = 0; i < side * side; ++i) {
    const int x = i % side;
    const int y = i / side;
    texels[4 * i + to] = byte(height(x + 1, y) - height(x - 1, y));
    texels[4 * i + to + 1] = byte(height(x, y + 1) - height(x, y - 1));
  }
}

void fill(GLuint texture, const std::vector<std::uint8_t>& texels) {
  gl::bind(gl::Unit::noise_map, texture);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
  glGenerateMipmap(GL_TEXTURE_2D);
}

}  // namespace

NoiseMaps::NoiseMaps() {
  geometry::Random random(7);
  std::vector<std::uint8_t> texels(4 * side * side);
  store(octaves<gradient_noise>(4, 128, 0.55F, random), 0, texels);
  store(octaves<gradient_noise>(64, 256, 1.0F, random), 1, texels);
  store(octaves<gradient_noise>(16, 128, 0.6F, random), 2, texels);
  store(octaves<billow_noise>(8, 32, 0.5F, random), 3, texels);
  fill(noise_, texels);

  std::vector<std::uint8_t> slopes(texels.size());
  store_slopes(texels, 1, 0, 1, slopes);
  store_slopes(texels, 3, 2, 4, slopes);
  fill(relief_, slopes);
}

void NoiseMaps::bind(bool smooth) const {
  gl::bind(gl::Unit::relief_map, relief_);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
  gl::bind(gl::Unit::noise_map, noise_);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER,
                  smooth ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR_MIPMAP_NEAREST);
}

}  // namespace impactlab::render
