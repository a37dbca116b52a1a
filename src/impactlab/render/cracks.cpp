#include "impactlab/render/cracks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "impactlab/geometry/random.hpp"
#include "impactlab/render/palette.hpp"

namespace impactlab::render {
namespace {

constexpr std::size_t most_cracks = 28;     // in one step
constexpr float widest_crack_cloud = 0.7F;  // m
constexpr float area_of_one_burst = 0.08F;  // m²

Burst burst_of(const frame::Body& piece, double time, float size) {
  return {.kind = Burst::Kind::crack,
          .time = time,
          .position = piece.center_of_mass(),
          .velocity = piece.velocity,
          .size = std::min(size, widest_crack_cloud),
          .material = piece.info->look.material,
          .color = color_of(piece)};
}

float girth_of(const frame::Model& model) {
  const glm::vec3 size = model.high - model.low;
  return std::sqrt((size.x * size.y + size.y * size.z + size.z * size.x) / 3);
}

float bare_area_of(const frame::Model& model) {
  float area = 0;
  for (std::size_t i = 0; i + 2 < model.indices.size(); i += 3) {
    const auto corner = [&](std::size_t k) { return model.vertices[model.indices[i + k]]; };
    if (!corner(0).fractured) continue;
    area += glm::length(glm::cross(corner(1).position - corner(0).position,
                                   corner(2).position - corner(0).position)) /
            2;
  }
  return area;
}

/// The vertices of the outer surface that a broken face shares. Dust from within the crack would
/// be caught between its sides.
std::vector<frame::Vertex> rim_of(const frame::Model& model) {
  const auto place_of = [](const frame::Vertex& vertex) {
    return std::array{vertex.position.x, vertex.position.y, vertex.position.z};
  };
  std::set<std::array<float, 3>> bare;
  for (const frame::Vertex& vertex : model.vertices) {
    if (vertex.fractured) bare.insert(place_of(vertex));
  }
  std::vector<frame::Vertex> rim;
  std::ranges::copy_if(model.vertices, std::back_inserter(rim), [&](const frame::Vertex& vertex) {
    return !vertex.fractured && bare.contains(place_of(vertex));
  });
  return rim;
}

}  // namespace

std::vector<Burst> bursts_of_splinters(std::span<const frame::Body* const> splinters, double time) {
  const std::size_t count = std::min(splinters.size(), most_cracks);
  std::vector<Burst> bursts;
  bursts.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    const frame::Body& piece = *splinters[i * splinters.size() / count];
    // Each stands for its share of them all.
    const float share = std::cbrt(static_cast<float>(splinters.size()) / static_cast<float>(count));
    bursts.push_back(burst_of(piece, time, 1.3F * girth_of(*piece.info->model) * share));
  }
  return bursts;
}

std::vector<Burst> bursts_of_parts(std::span<const frame::Body* const> parts, double time) {
  std::vector<float> sums;  // of the areas so far
  sums.reserve(parts.size());
  float area = 0;
  for (const frame::Body* part : parts) sums.push_back(area += bare_area_of(*part->info->model));
  if (!(area > 0)) return {};
  const float count =
      std::min(std::max(std::ceil(area / area_of_one_burst), static_cast<float>(parts.size())),
               static_cast<float>(most_cracks));
  const float share = area / count;

  std::vector<Burst> bursts;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto is_due = [&] {
      return (static_cast<float>(bursts.size()) + 0.5F) * share < sums[i];
    };
    if (!is_due()) continue;
    const frame::Body& part = *parts[i];
    const std::vector<frame::Vertex> rim = rim_of(*part.info->model);
    geometry::Random random(part.id);
    while (is_due()) {
      Burst& burst = bursts.emplace_back(burst_of(part, time, 0.9F * std::sqrt(share)));
      if (rim.empty()) continue;
      const frame::Vertex& vertex = rim[random.next() % rim.size()];
      burst.position = part.pose.to_world(vertex.position);
      burst.normal = part.pose.orientation * vertex.normal;
      burst.velocity += glm::cross(part.angular_velocity, burst.position - part.center_of_mass());
    }
  }
  return bursts;
}

}  // namespace impactlab::render
