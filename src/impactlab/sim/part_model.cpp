#include "impactlab/sim/part_model.hpp"

#include <glm/gtc/type_ptr.hpp>

#include <algorithm>
#include <map>
#include <span>
#include <unordered_map>

#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/painter.hpp"

namespace impactlab::sim {
namespace {

Paint paint_of(const frame::Model& model, std::uint32_t vertex) {
  return {model.vertices[vertex].normal, model.uvs.empty() ? glm::vec2(0) : model.uvs[vertex],
          model.colors.empty() ? glm::vec4(1) : model.colors[vertex]};
}

}  // namespace

std::shared_ptr<const frame::Model> part_model(const fracture::Mesh& mesh,
                                               const btTransform& frame_in_asset) {
  const frame::Pose into_frame = to_pose(frame_in_asset.inverse());
  frame::Model model{
      .indices = mesh.indices, .low = glm::vec3(HUGE_VALF), .high = glm::vec3(-HUGE_VALF)};
  model.vertices.reserve(mesh.vertices.size());
  for (const fracture::Vertex& vertex : mesh.vertices) {
    const glm::vec3 position = into_frame.to_world(glm::make_vec3(vertex.position.data()));
    model.vertices.push_back(
        {position, into_frame.orientation * glm::make_vec3(vertex.normal.data()), vertex.inner()});
    model.low = glm::min(model.low, position);
    model.high = glm::max(model.high, position);
  }
  // Each face is a fan of triangles. An edge has two faces, so one of its directions is enough.
  const auto add_edge = [&](std::uint32_t from, std::uint32_t to) {
    if (mesh.vertices[from].position < mesh.vertices[to].position)
      model.outline.insert(model.outline.end(), {model.vertices[from], model.vertices[to]});
  };
  const std::vector<std::uint32_t>& corners = mesh.indices;
  for (std::size_t i = 0; i < corners.size(); i += 3) {
    if (i == 0 || corners[i - 3] != corners[i]) add_edge(corners[i], corners[i + 1]);
    add_edge(corners[i + 1], corners[i + 2]);
    if (i + 3 == corners.size() || corners[i + 3] != corners[i])
      add_edge(corners[i + 2], corners[i]);
  }
  return std::make_shared<const frame::Model>(std::move(model));
}

PartPainter::PartPainter(const geometry::MendedMesh& surface,
                         std::shared_ptr<const frame::Model> whole)
    : whole_(std::move(whole)), first_back_(static_cast<int>(surface.first_back)) {
  if (whole_->sections.empty()) {
    frame::Model model = *whole_;
    model.sections = {{0, static_cast<std::uint32_t>(model.indices.size())}};
    whole_ = std::make_shared<const frame::Model>(std::move(model));
  }
  // The drawn triangles are sorted by material, and the surface's may have been mended.
  const Painter painter(whole_);
  const std::vector<glm::dvec3>& points = surface.mesh.vertices;
  sources_.reserve(surface.first_cap);
  for (const glm::ivec3& corners : std::span(surface.mesh.triangles).first(surface.first_cap)) {
    const glm::dvec3& a = points[corners.x];
    const glm::dvec3& b = points[corners.y];
    const glm::dvec3& c = points[corners.z];
    const Painter::Triangle* found =
        painter.triangle_at((a + b + c) / 3.0, glm::cross(b - a, c - a));
    if (found == nullptr) return;
    sources_.push_back({found->first_index, found->section});
  }
}

std::shared_ptr<const frame::Model> PartPainter::paint(const frame::Model& plain,
                                                       const fracture::Mesh& mesh,
                                                       const btTransform& frame_in_asset) const {
  const frame::Model& whole = *whole_;
  const glm::quat into_frame = glm::conjugate(to_pose(frame_in_asset).orientation);
  frame::Model model{.outline = plain.outline, .low = plain.low, .high = plain.high};
  const auto add = [&](const frame::Vertex& vertex, const Paint& paint) {
    model.vertices.push_back(vertex);
    if (!whole.uvs.empty()) model.uvs.push_back(paint.uv);
    if (!whole.colors.empty()) model.colors.push_back(paint.color);
    return static_cast<std::uint32_t>(model.vertices.size()) - 1;
  };
  const auto source_of = [&](const fracture::Vertex& vertex) {
    const bool is_drawn = !vertex.inner() && vertex.triangle < std::ssize(sources_);
    return is_drawn ? &sources_[vertex.triangle] : nullptr;
  };

  // Faces share the vertices that the whole has too, as they did there.
  constexpr std::uint32_t unplaced = ~0U;
  std::unordered_map<std::uint32_t, std::uint32_t> shared;
  const auto place = [&](const fracture::Vertex& cut, frame::Vertex vertex) {
    const Source* source = source_of(cut);
    if (source == nullptr)
      return add({vertex.position, vertex.normal, true}, {.color = glm::vec4(1)});
    const glm::vec3 point = glm::make_vec3(cut.position.data());
    const auto corners = std::span(whole.indices).subspan(source->first_index, 3);
    const auto corner = std::ranges::find(
        corners, point, [&](std::uint32_t index) { return whole.vertices[index].position; });
    std::uint32_t own = unplaced;
    std::uint32_t& number =
        corner == corners.end() ? own : shared.try_emplace(*corner, unplaced).first->second;
    if (number != unplaced) return number;
    const Paint paint = corner == corners.end() ? paint_at(whole, source->first_index, point, true)
                                                : paint_of(whole, *corner);
    // A shell that was inside out has been turned, and its normals have not.
    const glm::vec3 normal = glm::normalize(into_frame * paint.normal);
    if (glm::dot(normal, vertex.normal) > 0) vertex.normal = normal;
    return number = add(vertex, paint);
  };
  std::vector<std::uint32_t> numbers(mesh.vertices.size());
  std::ranges::transform(mesh.vertices, plain.vertices, numbers.begin(), place);

  // The inner faces come after the whole's sections.
  std::map<std::size_t, std::vector<std::uint32_t>> runs;
  for (const std::uint32_t index : mesh.indices) {
    if (mesh.vertices[index].triangle >= first_back_) continue;
    const Source* source = source_of(mesh.vertices[index]);
    runs[source != nullptr ? source->section : whole.sections.size()].push_back(numbers[index]);
  }
  for (const auto& [section, indices] : runs) {
    model.sections.push_back(
        {static_cast<std::uint32_t>(model.indices.size()),
         static_cast<std::uint32_t>(indices.size()),
         section < whole.sections.size() ? whole.sections[section].material : nullptr});
    model.indices.insert(model.indices.end(), indices.begin(), indices.end());
  }
  if (std::ranges::none_of(model.sections, [](auto& each) { return each.material != nullptr; }))
    model.sections = {};
  return std::make_shared<const frame::Model>(std::move(model));
}

}  // namespace impactlab::sim
