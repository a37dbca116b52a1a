#include "impactlab/render/annotations.hpp"

#include <algorithm>
#include <array>

namespace impactlab::render {
namespace {

constexpr glm::vec4 shape_color{0.15F, 1, 0.45F, 0.9F};
constexpr glm::vec4 margin_color{1, 0.72F, 0.15F, 0.85F};
constexpr glm::vec4 box_color{0.2F, 0.85F, 1, 0.7F};
constexpr glm::vec4 swept_color{1, 0.3F, 0.85F, 0.95F};
constexpr glm::vec4 velocity_color{0.1F, 0.95F, 0.95F, 0.95F};
constexpr glm::vec4 spin_color{0.75F, 0.5F, 1, 0.95F};
constexpr glm::vec4 selection_color{1, 0.7F, 0.2F, 1};
constexpr glm::vec4 outline_color{0.05F, 0.06F, 0.08F, 0.8F};

constexpr float look_ahead = 0.1F;      // s of motion that a velocity arrow spans
constexpr float deep_overlap = 0.002F;  // m
constexpr float joint_pixels = 40;

/// Draws for one view, with sizes in the pixels that pens count in.
class Annotator {
 public:
  Annotator(const View& view, float height, Sketch& sketch)
      : view_(view), height_(height / view.pen_scale), sketch_(sketch) {}

  float pixels(float count, const glm::vec3& at) const {
    return count * view_.camera.pixel_size(at, height_);
  }

  void shape(const frame::Body& body) {
    const std::vector<frame::Vertex>& outline = body.info->model->outline;
    const float outset = body.info->outset;
    const bool with_margin = std::abs(outset) > pixels(0.75F, body.pose.position);
    for (std::size_t i = 0; i + 1 < outline.size(); i += 2) {
      const auto edge = [&](float out, const glm::vec4& color) {
        sketch_.line(body.pose.to_world(outline[i].position + out * outline[i].normal),
                     body.pose.to_world(outline[i + 1].position + out * outline[i + 1].normal),
                     {color, 1.3F});
      };
      edge(0, shape_color);
      if (with_margin) edge(outset, margin_color);
    }
  }

  void region(const frame::Region& region) {
    const bool is_visited = std::ranges::any_of(region.visits, &frame::Visit::inside);
    const Pen pen{is_visited ? shape_color : box_color, 1.4F};
    // A little inside, so that it shows where it fills an opening exactly.
    const glm::vec3 half = glm::max(region.half_size - 0.012F, region.half_size / 2.0F);
    if (region.round) return sketch_.sphere(region.pose, region.half_size.x, pen);
    sketch_.box(region.pose, -half, half, pen);
  }

  void motion(const frame::Body& body) {
    const glm::vec3 centre = body.center_of_mass();
    const float shortest = pixels(3, centre);
    if (glm::length(body.velocity) * look_ahead > shortest) {
      sketch_.arrow(centre, centre + body.velocity * look_ahead, {velocity_color, 1.8F, true});
    }
    const float spin = glm::length(body.angular_velocity);
    const float length = pixels(std::min(40.0F, 8 * std::sqrt(spin)), centre);
    if (length > shortest) {
      sketch_.line(centre, centre + body.angular_velocity / spin * length,
                   {spin_color, 1.6F, true});
    }
  }

  void stress(const frame::Body& body) {
    constexpr std::array<glm::vec3, 5> scale{{{0.15F, 0.4F, 1},
                                              {0.1F, 0.8F, 0.95F},
                                              {0.25F, 0.9F, 0.3F},
                                              {1, 0.8F, 0.1F},
                                              {1, 0.15F, 0.1F}}};
    for (const frame::BondLine& bond : body.info->bonds) {
      // Two colours to a factor of ten.
      const float place = std::clamp(4 + 2 * std::log10(bond.stress + 1e-9F), 0.0F, 3.999F);
      const auto lower = static_cast<std::size_t>(place);
      const glm::vec3 color = glm::mix(scale[lower], scale[lower + 1], glm::fract(place));
      sketch_.line(body.pose.to_world(bond.from), body.pose.to_world(bond.to),
                   {{color, 0.95F}, 1.3F + 0.5F * place, true});
    }
  }

  void body(const frame::Body& body) {
    const frame::Overlays& overlays = view_.overlays;
    const frame::BodyInfo& info = *body.info;
    if (overlays.shapes && info.model != nullptr) shape(body);
    if (overlays.stress) stress(body);
    if (overlays.boxes) sketch_.box({}, body.low, body.high, {box_color, 1.1F});
    if (body.id == view_.selected && info.model != nullptr) corners(body);
    if (info.type == frame::BodyType::fixed) return;
    const frame::Pose centre{body.center_of_mass(), body.pose.orientation};
    if (overlays.swept_spheres && info.swept_radius > 0) {
      sketch_.sphere(centre, info.swept_radius, {swept_color, 1.3F, true});
    }
    if (overlays.velocities && !body.asleep) motion(body);
    if (overlays.centers && info.type == frame::BodyType::dynamic) {
      const float scale = info.splinter ? 0.5F : 1;
      sketch_.axes(centre, pixels(18 * scale, centre.position), {glm::vec4(1), 1.6F, true});
      marker(centre.position, glm::vec4(1), 6 * scale, true);
    }
  }

  void bodies(const frame::Bodies& all) {
    const frame::Overlays& shown = view_.overlays;
    if (shown.shapes || shown.boxes || shown.swept_spheres || shown.centers || shown.stress) {
      for (const frame::Body& each : all) body(each);
      return;
    }
    for (const frame::Body& each : all.own()) {
      if (each.id != view_.selected) body(each);
    }
    if (const frame::Body* selected = all.find(view_.selected)) body(*selected);
  }

  void contact(const frame::Contact& contact) {
    const glm::vec4 color = contact.depth > deep_overlap ? glm::vec4(1, 0.2F, 0.15F, 1)
                            : contact.depth < -1e-4F     ? glm::vec4(0.35F, 0.6F, 1, 1)
                                                         : glm::vec4(1, 0.9F, 0.2F, 1);
    sketch_.line(contact.point, contact.point + contact.normal * pixels(20, contact.point),
                 {color, 1.4F, true});
    sketch_.dot(contact.point, {color, 5, true});
  }

  void projectile(const frame::Projectile& projectile, const std::optional<glm::vec3>& tint) {
    if (projectile.state == frame::ProjectileState::dropped || projectile.info->radius == 0) return;
    const float least = projectile.state == frame::ProjectileState::flying ? 7 : 5;
    const float width =
        std::max(least, 2 * projectile.info->radius / pixels(1, projectile.position));
    const glm::vec4 color{tint.value_or(projectile.info->color), tint ? 0.7F : 1};
    marker(projectile.position, color, width, false);
    if (projectile.info->target && projectile.state == frame::ProjectileState::flying) {
      const glm::vec3 target = *projectile.info->target;
      sketch_.circle(target, view_.camera.forward(), pixels(8, target), {color, 1.6F, true});
    }
    if (width > 10) {
      const glm::vec3 shine = (view_.camera.up() - view_.camera.right()) * projectile.info->radius;
      sketch_.dot(glm::vec3(projectile.position) + 0.3F * shine, {{1, 1, 1, 0.45F}, 0.35F * width});
    }
  }

  void ray(const frame::Ray& ray) {
    const bool hit = ray.body != frame::no_body;
    const glm::vec4 color = hit ? glm::vec4(1, 0.2F, 0.2F, 0.95F) : glm::vec4(0.3F, 0.9F, 1, 0.85F);
    sketch_.line(ray.from, ray.to, {color, 2});
    marker(ray.from, glm::vec4(1), 5, false);
    if (hit) marker(ray.to, color, 9, true);
  }

 private:
  void marker(const glm::vec3& point, const glm::vec4& color, float width, bool on_top) {
    sketch_.dot(point, {outline_color, width + 2, on_top});
    sketch_.dot(point, {color, width, on_top});
  }

  /// Brackets on the corners of a body's bounds.
  void corners(const frame::Body& body) {
    const frame::Model& model = *body.info->model;
    const float gap = pixels(3, body.pose.position);
    const glm::vec3 middle = (model.low + model.high) / 2.0F;
    for (unsigned bits = 0; bits < 8; ++bits) {
      const glm::vec3 side = 2.0F * glm::vec3(bits & 1U, (bits >> 1U) & 1U, bits >> 2U) - 1.0F;
      const glm::vec3 corner = middle + side * (model.high - middle + gap);
      for (int axis = 0; axis < 3; ++axis) {
        glm::vec3 end = corner;
        end[axis] -= side[axis] * std::min(0.45F * std::abs(corner[axis] - middle[axis]), 8 * gap);
        sketch_.line(body.pose.to_world(corner), body.pose.to_world(end), {selection_color, 1.8F});
      }
    }
  }

  const View& view_;
  float height_;
  Sketch& sketch_;
};

}  // namespace

void annotate(const View& view, float height, Sketch& sketch) {
  const frame::Frame& frame = *view.frame;
  Annotator annotator(view, height, sketch);
  for (const Ghost& ghost : view.ghosts) {
    if (ghost.frame == nullptr) continue;
    if (view.overlays.trails && ghost.trails != nullptr)
      ghost.trails->draw(*ghost.frame, ghost.tint, sketch);
    for (const frame::Projectile& projectile : ghost.frame->projectiles)
      annotator.projectile(projectile, ghost.tint);
  }
  if (view.overlays.trails && view.trails != nullptr)
    view.trails->draw(frame, std::nullopt, sketch);
  for (const frame::Projectile& projectile : frame.projectiles)
    annotator.projectile(projectile, std::nullopt);
  for (const frame::Ray& ray : frame.rays) annotator.ray(ray);
  if (view.overlays.regions) {
    for (const frame::Region& region : frame.regions) annotator.region(region);
  }
  annotator.bodies(frame.bodies);
  if (view.overlays.contacts && frame.resting_contacts) {
    for (const frame::Contact& contact : *frame.resting_contacts) annotator.contact(contact);
  }
  if (view.overlays.contacts) {
    for (const frame::Contact& contact : frame.contacts) annotator.contact(contact);
  }
  for (const frame::Joint& joint : frame.joints) {
    if (joint.broken) continue;
    if (joint.is_link() && view.overlays.links) sketch_link(frame, joint, sketch);
    if (!joint.is_link() && view.overlays.joints) {
      sketch_joint(frame, joint, annotator.pixels(joint_pixels, joint.frame_b.position), sketch);
    }
  }
}

}  // namespace impactlab::render
