#include "impactlab/render/body_buffers.hpp"

#include <algorithm>
#include <utility>

#include "impactlab/render/palette.hpp"

namespace impactlab::render {
namespace {

using frame::Material;

constexpr std::size_t large_model = 3000;    // vertices
constexpr std::size_t detailed_model = 150;  // vertices
constexpr std::size_t many_users = 16;
constexpr std::size_t most_bevelled_when_low = 300;  // bodies
constexpr GLuint body_attribute = 3;

constexpr glm::vec3 asleep_color{0.28F, 0.45F, 0.85F};
constexpr glm::vec3 awake_color{0.98F, 0.55F, 0.16F};

glm::vec4 packed(const glm::quat& q) {
  return {q.x, q.y, q.z, q.w};
}

Dressing dressing_of(const frame::BodyInfo& info, bool bevels) {
  if (info.look.material == Material::glass) return Dressing::glazed;
  if (info.splinter) return Dressing::plain;
  if (info.look.material == Material::grenade) return Dressing::grenade;
  // Static boxes are often butted together into one wall, which bevels would groove.
  return bevels && info.type != frame::BodyType::fixed ? Dressing::bevelled : Dressing::plain;
}

Coat coat_of(const frame::Section& section, Material material) {
  return {section.material ? Material::plastic : material, section.material};
}

/// Masonry and the measuring grid run on from one static body to the next.
glm::vec3 pattern_origin(const frame::Body& body) {
  const frame::BodyInfo& info = *body.info;
  const Material material = info.look.material;
  const bool continuous =
      info.type == frame::BodyType::fixed && !info.breakable &&
      (material == Material::brick || material == Material::concrete || material == Material::grid);
  return continuous ? info.look.pattern.to_world(-body.pose.to_local(glm::vec3(0)))
                    : info.look.pattern.position;
}

}  // namespace

frame::Pose pose_before(const frame::Body& body, float seconds) {
  if (seconds == 0 || body.asleep) return body.pose;
  const float spin = glm::length(body.angular_velocity);
  glm::quat orientation = body.pose.orientation;
  if (spin > 0)
    orientation = glm::angleAxis(-spin * seconds, body.angular_velocity / spin) * orientation;
  const glm::vec3 centre = body.center_of_mass() - body.velocity * seconds;
  return {centre - orientation * body.info->center_of_mass, orientation};
}

BodyBuffers::BodyRecord BodyBuffers::record_of(const frame::Body& body, const View& view,
                                               float before) {
  const frame::BodyInfo& info = *body.info;
  const frame::Pose pose = pose_before(body, before);
  const glm::vec3 size = info.model->high - info.model->low;
  glm::vec3 color = color_of(body);
  const bool shows_sleep = view.overlays.sleep && info.type != frame::BodyType::fixed;
  if (shows_sleep) color = body.asleep ? asleep_color : awake_color;
  float highlight = body.id == view.selected ? 1.0F : body.id == view.hovered ? 0.45F : 0.0F;
  if (info.type == frame::BodyType::fixed) highlight *= 0.15F;  // it may fill the whole picture
  return {{pose.position, std::max({size.x, size.y, size.z})},
          packed(pose.orientation),
          {pattern_origin(body), 0},
          packed(info.look.pattern.orientation),
          {to_linear(color), highlight},
          info.look.brick_size,
          {shows_sleep || info.look.color ? 1 : 0, 0}};
}

void BodyBuffers::take(std::size_t slot, const frame::Body& body, const View& view, float before) {
  const frame::BodyInfo& info = *body.info;
  const Dressing dressing = dressing_of(info, setting_.bevels);
  Kind& kind = kinds_[slot];
  if (kind.model != info.model || kind.material != info.look.material ||
      kind.dressing != dressing) {
    kind = {info.model, info.look.material, dressing};
    needs_rebuild_ = true;
  }
  const bool resting = info.type == frame::BodyType::fixed || body.asleep;
  needs_regroup_ |= resting != resting_[slot];
  resting_[slot] = resting;
  const BodyRecord record = record_of(body, view, before);
  if (record.position_and_size != records_[slot].position_and_size ||
      record.orientation != records_[slot].orientation) {
    ++revisions_.at(static_cast<int>(resting ? Bodies::resting : Bodies::moving));
  }
  records_[slot] = record;
}

void BodyBuffers::take_all(const View& view, float before) {
  const auto is_drawn = [&](const frame::Body& body) {
    return body.info->model != nullptr &&
           (setting_.with_static || body.info->type != frame::BodyType::fixed);
  };
  const auto count = static_cast<std::size_t>(std::ranges::count_if(view.frame->bodies, is_drawn));
  needs_rebuild_ |= count != kinds_.size();
  kinds_.resize(count);
  resting_.resize(count);
  records_.resize(count);
  ids_.clear();
  for (const frame::Body& body : view.frame->bodies) {
    if (!is_drawn(body)) continue;
    take(ids_.size(), body, view, before);
    ids_.push_back(body.id);
  }
  gpu_records_.set<BodyRecord>(records_);
}

void BodyBuffers::take_lively(const View& view, float before,
                              std::span<const frame::BodyId> earlier) {
  std::vector<frame::BodyId> changed;
  std::ranges::set_union(earlier, lively_, std::back_inserter(changed));
  std::size_t first = ids_.size();
  std::size_t end = 0;
  for (const frame::BodyId id : changed) {
    const auto slot = static_cast<std::size_t>(std::ranges::lower_bound(ids_, id) - ids_.begin());
    const frame::Body* body = view.frame->find(id);
    if (body == nullptr || slot == ids_.size() || ids_[slot] != id) continue;
    take(slot, *body, view, before);
    first = std::min(first, slot);
    end = slot + 1;
  }
  if (first < end)
    gpu_records_.replace<BodyRecord>(first, std::span(records_).subspan(first, end - first));
}

void BodyBuffers::update(const View& view, float before, bool with_static,
                         DrawStatistics& statistics) {
  const frame::Bodies& bodies = view.frame->bodies;
  const Setting setting{bodies.backdrop(), bodies.size(), with_static,
                        preset(view.quality).detail > 0 || bodies.size() <= most_bevelled_when_low,
                        view.overlays.sleep};
  const std::vector<frame::BodyId> earlier = std::exchange(lively_, {view.selected, view.hovered});
  if (setting.backdrop) {
    for (const frame::Body& body : bodies.own()) lively_.push_back(body.id);
    std::ranges::sort(lively_);
  }
  if (std::exchange(setting_, setting) == setting && setting.backdrop) {
    take_lively(view, before, earlier);
  } else {
    take_all(view, before);
  }
  if (needs_rebuild_) rebuild(statistics);
  if (needs_rebuild_ || needs_regroup_) regroup();
  needs_rebuild_ = needs_regroup_ = false;
}

void BodyBuffers::Geometry::set_vertices(std::span<const DrawnVertex> drawn) const {
  glBindVertexArray(layout);
  gl::upload(GL_ARRAY_BUFFER, vertices, drawn);
  constexpr GLsizei stride = sizeof(DrawnVertex);
  glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, stride,
                        gl::offset(offsetof(DrawnVertex, position)));
  glVertexAttribPointer(1, 3, GL_FLOAT, GL_FALSE, stride,
                        gl::offset(offsetof(DrawnVertex, normal)));
  glVertexAttribPointer(2, 2, GL_FLOAT, GL_FALSE, stride, gl::offset(offsetof(DrawnVertex, marks)));
  glVertexAttribIPointer(body_attribute, 1, GL_INT, stride,
                         gl::offset(offsetof(DrawnVertex, body)));
  glVertexAttribPointer(4, 2, GL_FLOAT, GL_FALSE, stride, gl::offset(offsetof(DrawnVertex, uv)));
  glVertexAttribPointer(5, 4, GL_UNSIGNED_SHORT, GL_TRUE, stride,
                        gl::offset(offsetof(DrawnVertex, color)));
  for (GLuint attribute = 0; attribute < 6; ++attribute) glEnableVertexAttribArray(attribute);
}

void BodyBuffers::rebuild(DrawStatistics& statistics) {
  std::map<Kind, std::vector<std::int32_t>> users;
  for (std::size_t i = 0; i < kinds_.size(); ++i)
    users[kinds_[i]].push_back(static_cast<std::int32_t>(i));
  std::erase_if(instanced_, [&](const auto& entry) { return !users.contains(entry.first); });

  std::vector<DrawnVertex> pool;
  pooled_.clear();
  coats_.clear();
  const auto number_of = [&](const Coat& coat) {
    const auto number = static_cast<std::size_t>(std::ranges::find(coats_, coat) - coats_.begin());
    if (number == coats_.size()) coats_.push_back(coat);
    return number;
  };
  // In the order of the bodies, never that of addresses, which would show where faces coincide.
  for (std::size_t slot = 0; slot < kinds_.size(); ++slot) {
    const Kind& kind = kinds_[slot];
    const std::vector<std::int32_t>& bodies = users[kind];
    if (std::cmp_not_equal(bodies.front(), slot)) continue;
    const DrawnMesh mesh =
        instanced_.contains(kind) ? DrawnMesh{} : dress(*kind.model, kind.dressing);
    if (mesh.vertices.size() > (bodies.size() >= many_users ? detailed_model : large_model)) {
      Instanced& group = instanced_[kind];
      group.sections = mesh.sections;
      group.geometry.set_vertices(mesh.vertices);
      gl::upload<std::uint32_t>(GL_ELEMENT_ARRAY_BUFFER, group.geometry.indices, mesh.indices);
      glVertexAttribDivisor(body_attribute, 1);
      statistics.uploaded_vertices += mesh.vertices.size();
    }
    if (const auto group = instanced_.find(kind); group != instanced_.end()) {
      group->second.bodies = bodies;
      for (const frame::Section& section : group->second.sections)
        number_of(coat_of(section, kind.material));
      continue;
    }
    for (const std::int32_t body : bodies) {
      for (const frame::Section& section : mesh.sections) {
        const auto first = mesh.indices.begin() + section.first_index;
        pooled_.push_back({body,
                           number_of(coat_of(section, kind.material)),
                           {first, first + section.index_count}});
        for (std::uint32_t& index : pooled_.back().indices)
          index += static_cast<std::uint32_t>(pool.size());
      }
      for (const DrawnVertex& vertex : mesh.vertices) pool.emplace_back(vertex).body = body;
    }
  }
  std::ranges::stable_sort(pooled_, {}, [&](const Pooled& entry) {
    return std::pair(records_[entry.body].position_and_size.w, entry.body);
  });
  pool_.set_vertices(pool);
  statistics.uploaded_vertices += pool.size();
}

void BodyBuffers::regroup() {
  for (std::uint64_t& revision : revisions_) ++revision;
  std::vector<std::uint32_t> indices;
  const auto gather = [&](std::size_t coat, bool resting) {
    const std::size_t before = indices.size();
    for (const Pooled& entry : pooled_) {
      if (entry.coat == coat && resting_[entry.body] == resting) {
        indices.insert(indices.end(), entry.indices.begin(), entry.indices.end());
      }
    }
    return indices.size() - before;
  };
  ranges_.resize(coats_.size());
  for (std::size_t coat = 0; coat < coats_.size(); ++coat) {
    Range& range = ranges_[coat];
    range.first = indices.size();
    range.moving = gather(coat, false);
    range.resting = gather(coat, true);
  }
  glBindVertexArray(pool_.layout);
  gl::upload<std::uint32_t>(GL_ELEMENT_ARRAY_BUFFER, pool_.indices, indices);

  for (auto& [kind, group] : instanced_) {
    const auto resting =
        std::ranges::partition(group.bodies, [&](std::int32_t body) { return !resting_[body]; });
    group.range = {0, resting.size(), group.bodies.size() - resting.size()};
    gl::upload<std::int32_t>(GL_ARRAY_BUFFER, group.instances, group.bodies);
  }
}

std::pair<std::size_t, GLsizei> BodyBuffers::Range::of(Bodies which) const {
  if (which == Bodies::resting) return {first + moving, static_cast<GLsizei>(resting)};
  return {first, static_cast<GLsizei>(which == Bodies::moving ? moving : moving + resting)};
}

void BodyBuffers::draw(const Coat& coat, Bodies which, DrawStatistics& statistics) const {
  gpu_records_.use();
  for (const auto& [kind, group] : instanced_) {
    const auto [first, count] = group.range.of(which);
    for (const frame::Section& section : group.sections) {
      if (count == 0 || coat_of(section, kind.material) != coat) continue;
      glBindVertexArray(group.geometry.layout);
      glBindBuffer(GL_ARRAY_BUFFER, group.instances);
      glVertexAttribIPointer(body_attribute, 1, GL_INT, 0,
                             gl::offset(first * sizeof(std::int32_t)));
      glDrawElementsInstanced(GL_TRIANGLES, static_cast<GLsizei>(section.index_count),
                              GL_UNSIGNED_INT,
                              gl::offset(section.first_index * sizeof(std::uint32_t)), count);
      ++statistics.draw_calls;
      statistics.triangles += static_cast<std::size_t>(section.index_count / 3) * count;
    }
  }
  const auto [first, count] = ranges_.at(&coat - coats_.data()).of(which);
  if (count == 0) return;
  glBindVertexArray(pool_.layout);
  glDrawElements(GL_TRIANGLES, count, GL_UNSIGNED_INT, gl::offset(first * sizeof(std::uint32_t)));
  ++statistics.draw_calls;
  statistics.triangles += count / 3;
}

}  // namespace impactlab::render
