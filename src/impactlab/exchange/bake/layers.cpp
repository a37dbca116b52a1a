#include "impactlab/exchange/bake/layers.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace impactlab::exchange::gltf {
namespace {

/// A node with its mesh and its keys takes about the room of this many triangles.
constexpr std::size_t layer_cost = 30;

const frame::Section* section_at(const frame::Model& model, std::uint32_t first_index) {
  if (model.sections.empty()) return nullptr;
  return &*(
      std::ranges::upper_bound(model.sections, first_index, {}, &frame::Section::first_index) - 1);
}

/// Equal for triangles that look the same in the same place.
std::string signature_of(const Appearance& appearance, std::uint32_t first_index) {
  const frame::Model& model = *appearance.model;
  std::string bytes;
  const auto add = [&](const auto&... values) {
    (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  };
  const frame::Section* section = section_at(model, first_index);
  add(reinterpret_cast<std::uintptr_t>(section != nullptr ? section->material.get() : nullptr),
      appearance.kind, appearance.color);
  for (const std::uint32_t index : std::span(model.indices).subspan(first_index, 3)) {
    const frame::Vertex& vertex = model.vertices[index];
    add(vertex.position, vertex.normal, vertex.fractured);
    if (!model.uvs.empty()) add(model.uvs[index]);
    if (!model.colors.empty()) add(model.colors[index]);
  }
  return bytes;
}

/// With only the triangles that start at these places among its indices.
Appearance excerpt_of(Appearance appearance, std::vector<std::uint32_t> triangles) {
  std::ranges::sort(triangles);
  const frame::Model& whole = *appearance.model;
  frame::Model model;
  std::unordered_map<std::uint32_t, std::uint32_t> numbers;
  const frame::Section* last = nullptr;
  for (const std::uint32_t first_index : triangles) {
    if (const frame::Section* section = section_at(whole, first_index)) {
      if (std::exchange(last, section) != section)
        model.sections.push_back(
            {static_cast<std::uint32_t>(model.indices.size()), 0, section->material});
      model.sections.back().index_count += 3;
    }
    for (const std::uint32_t index : std::span(whole.indices).subspan(first_index, 3)) {
      const auto [entry, is_new] = numbers.try_emplace(index, numbers.size());
      model.indices.push_back(entry->second);
      if (!is_new) continue;
      model.vertices.push_back(whole.vertices[index]);
      if (!whole.uvs.empty()) model.uvs.push_back(whole.uvs[index]);
      if (!whole.colors.empty()) model.colors.push_back(whole.colors[index]);
    }
  }
  appearance.model = std::make_shared<const frame::Model>(std::move(model));
  return appearance;
}

}  // namespace

std::vector<Layer> layers_of(std::span<const Appearance> appearances) {
  struct Birth {
    std::size_t appearance;
    std::uint32_t first_index;
  };
  std::unordered_multimap<std::string, Birth> alive;
  std::map<std::pair<std::size_t, std::size_t>, std::vector<std::uint32_t>> by_span;
  std::size_t repeats = 0;
  for (std::size_t now = 0; now <= appearances.size(); ++now) {
    auto before = std::exchange(alive, {});
    const frame::Model* model = now < appearances.size() ? appearances[now].model.get() : nullptr;
    for (std::uint32_t at = 0; model != nullptr && at < model->indices.size(); at += 3) {
      std::string signature = signature_of(appearances[now], at);
      const auto known = before.extract(signature);
      repeats += known ? 1 : 0;
      alive.emplace(std::move(signature), known ? known.mapped() : Birth{now, at});
    }
    for (const auto& [signature, birth] : before)
      by_span[{birth.appearance, now}].push_back(birth.first_index);
  }

  std::vector<Layer> layers;
  layers.reserve(std::max(by_span.size(), appearances.size()));
  if (repeats + layer_cost * appearances.size() > layer_cost * by_span.size()) {
    for (auto& [span, triangles] : by_span)
      layers.push_back(
          {span.first, span.second, excerpt_of(appearances[span.first], std::move(triangles))});
  } else {
    for (std::size_t index = 0; index < appearances.size(); ++index)
      layers.push_back({index, index + 1, appearances[index]});
  }
  return layers;
}

}  // namespace impactlab::exchange::gltf
