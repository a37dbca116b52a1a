#include "impactlab/render/place_buffers.hpp"

#include <glm/gtc/type_ptr.hpp>

#include <algorithm>
#include <cmath>

namespace impactlab::render {
namespace {

constexpr float furthest_caster = 80;  // m

bool is_flat(const Prop& prop) {
  return prop.bounds.high.y - prop.bounds.low.y < 0.3F;
}

bool is_in_picture(const Bounds& bounds, const Camera& camera, float aspect) {
  const glm::vec3 centre = (bounds.low + bounds.high) / 2.0F - camera.eye;
  const glm::vec3 half = (bounds.high - bounds.low) / 2.0F;
  const glm::vec3 ahead = camera.forward() * std::tan(glm::radians(camera.fov) / 2) * 1.05F;
  const glm::vec3 right = camera.right();
  const glm::vec3 up = camera.up();
  return std::ranges::all_of(
      std::array{ahead * aspect + right, ahead * aspect - right, ahead + up, ahead - up},
      [&](const glm::vec3& inward) {
        return glm::dot(centre, inward) + glm::dot(half, glm::abs(inward)) > 0;
      });
}

bool blocks_view(const Prop& prop, const Camera& camera) {
  const float margin = 0.12F * camera.distance();
  const glm::vec3 room{margin, 0.3F * margin, margin};
  return !is_flat(prop) && prop.bounds.distance(camera.target) > margin &&
         Bounds{prop.bounds.low - room, prop.bounds.high + room}.is_crossed(camera.eye,
                                                                            camera.target);
}

}  // namespace

PlaceBuffers::PlaceBuffers(const Key& key)
    : key_(key), place_(std::apply(build_place, key)), starts_(place_.props.size()) {
  std::vector<std::uint32_t> indices;
  for (const bool casting : {true, false}) {
    for (std::size_t i = 0; i < place_.props.size(); ++i) {
      const Prop& prop = place_.props[i];
      if (casting != (!is_flat(prop) && prop.bounds.distance(glm::vec3(0)) < furthest_caster))
        continue;
      for (std::size_t finish = 0; finish < finishes.size(); ++finish) {
        starts_[i].at(finish) = indices.size();
        indices.insert(indices.end(), prop.indices.at(finish).begin(),
                       prop.indices.at(finish).end());
      }
    }
    if (casting) caster_indices_ = indices.size();
  }
  glBindVertexArray(layout_);
  gl::upload<SceneryVertex>(GL_ARRAY_BUFFER, vertices_, place_.vertices);
  gl::upload<std::uint32_t>(GL_ELEMENT_ARRAY_BUFFER, indices_, indices);
  std::size_t floats = 0;
  for (GLuint attribute = 0; attribute < 5; ++attribute) {
    const GLint width = attribute < 3 ? 4 : 3;
    glVertexAttribPointer(attribute, width, GL_FLOAT, GL_FALSE, sizeof(SceneryVertex),
                          gl::offset(floats * sizeof(float)));
    glEnableVertexAttribArray(attribute);
    floats += width;
  }
}

void PlaceBuffers::draw(const Camera& camera, float aspect, bool meadow, Gpu& gpu) const {
  std::vector<std::pair<float, std::size_t>> shown;
  for (std::size_t i = 0; i < place_.props.size(); ++i) {
    const Prop& prop = place_.props[i];
    if (!is_in_picture(prop.bounds, camera, aspect) || blocks_view(prop, camera)) continue;
    // The ground comes last, in the order of the file, which lists its upper layers first.
    shown.emplace_back(is_flat(prop) ? HUGE_VALF : prop.bounds.distance(camera.eye), i);
  }
  std::ranges::sort(shown);

  for (std::size_t finish = 0; finish < finishes.size(); ++finish) {
    if (meadow != (finishes.at(finish) == "meadow")) continue;
    std::vector<GLsizei> counts;
    std::vector<const void*> offsets;
    for (const auto& [distance, i] : shown) {
      const std::size_t count = place_.props[i].indices.at(finish).size();
      if (count == 0) continue;
      counts.push_back(static_cast<GLsizei>(count));
      offsets.push_back(gl::offset(starts_[i].at(finish) * sizeof(std::uint32_t)));
      gpu.statistics.triangles += count / 3;
    }
    if (counts.empty()) continue;
    gpu.programs.use(
        "scenery.vert", "body.frag",
        gpu.definitions + "#define SCENERY" + (finish < first_ground ? "\n#define DISTANT" : ""),
        finishes.at(finish));
    glBindVertexArray(layout_);
    glMultiDrawElements(GL_TRIANGLES, counts.data(), GL_UNSIGNED_INT, offsets.data(),
                        static_cast<GLsizei>(counts.size()));
    ++gpu.statistics.draw_calls;
  }
}

void PlaceBuffers::draw_casters(const glm::mat4& to_map, Gpu& gpu) const {
  if (caster_indices_ == 0) return;
  const GLuint program = gpu.programs.use("scenery.vert", "depth.frag", "#define SHADOW_PASS");
  glUniformMatrix4fv(glGetUniformLocation(program, "to_map"), 1, GL_FALSE, glm::value_ptr(to_map));
  glBindVertexArray(layout_);
  glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(caster_indices_), GL_UNSIGNED_INT, nullptr);
  ++gpu.statistics.draw_calls;
  gpu.statistics.triangles += caster_indices_ / 3;
}

}  // namespace impactlab::render
