#include "impactlab/scene/placing.hpp"

#include <cmath>
#include <set>

#include "impactlab/scene/instances.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/scene/nodes.hpp"
#include "impactlab/scene/tables.hpp"

namespace impactlab::scene {
namespace {

using glm::dvec3;

void add_shape(Extent& extent, const Shape& shape, const glm::dquat& rotation,
               const dvec3& position) {
  constexpr int segments = 16;
  if (shape.kind == ShapeKind::compound) {
    for (const auto& [part, place] : shape.parts)
      add_shape(extent, part, rotation * place.quaternion(), position + rotation * place.position);
  } else if (shape.kind == ShapeKind::sphere) {
    extent.add(position - shape.radius);
    extent.add(position + shape.radius);
  } else if (shape.kind == ShapeKind::heightfield) {
    for (const dvec3& point : mesh_of(shape.field).vertices)
      extent.add(position + rotation * point);
  } else {
    for (const dvec3& point :
         shape.kind == ShapeKind::mesh
             ? shape.vertices
             : polyhedron(shape, segments).value_or(geometry::Polyhedron{}).vertices)
      extent.add(position + rotation * point);
  }
}

double four_digits(double number) {
  return number == 0 ? 0 : std::stod(fmt::format("{:.4g}", number));
}

dvec3 scaled(const dvec3& lengths, const dvec3& scale) {
  dvec3 result = lengths;
  for (int axis = 0; axis < 3; ++axis) {
    if (scale[axis] != 1) result[axis] = four_digits(lengths[axis] * scale[axis]);
  }
  return result;
}

/// Of two factors that must be equal, the one that asks for a change.
double either(double first, double second) {
  return first != 1 ? first : second;
}

void scale_shape(Shape& shape, dvec3 scale) {
  const double whole = either(scale.x, either(scale.y, scale.z));
  const bool has_own_parts = !shape.parts.empty() && !shape.facts.made_parts;
  if (shape.kind == ShapeKind::sphere || has_own_parts) scale = dvec3(whole);
  if (has_own_parts) {
    for (auto& [part, place] : shape.parts) {
      scale_shape(part, scale);
      place.position = scaled(place.position, scale);
    }
  }
  if (shape.kind == ShapeKind::box) {
    shape.size = scaled(shape.size, scale);
  } else if (shape.kind == ShapeKind::hull) {
    for (dvec3& point : shape.points) point = scaled(point, scale);
  } else if (shape.kind == ShapeKind::mesh) {
    shape.source.scale = scaled(shape.source.scale.value_or(dvec3(shape.facts.unit)), scale);
  } else if (shape.kind == ShapeKind::heightfield) {
    const dvec3 spacing = scaled({shape.field.spacing.x, 0, shape.field.spacing.y}, scale);
    shape.field.spacing = {spacing.x, spacing.z};
    for (std::vector<double>& row : shape.field.heights) {
      for (double& height : row) height = scaled({0, height, 0}, scale).y;
    }
  } else if (shape.kind != ShapeKind::compound) {
    const dvec3 size =
        scaled({shape.radius, shape.height, 0}, {either(scale.x, scale.z), scale.y, 1});
    shape.radius = size.x;
    if (shape.kind != ShapeKind::sphere) shape.height = size.y;
  }
}

/// Applies one transform to each kind of table.
class Transformer {
 public:
  explicit Transformer(const Transform& transform) : transform_(transform) {}

  void apply(Body& body) const {
    carry(body.placement.position);
    if (body.pivot) carry(*body.pivot);
    turn(body.velocity);
    turn(body.angular_velocity);
    turn(body.surface_velocity);
    if (turns()) {
      const dvec3 angles = to_degrees(transform_.turn * body.placement.quaternion());
      body.placement.rotation = glm::round(angles * 100.0) / 100.0 + 0.0;
      body.placement.orientation.reset();
    }
    if (transform_.scale == dvec3(1)) return;
    scale_shape(body.shape, transform_.scale);
    body.center_shift = scaled(body.center_shift, transform_.scale);
    if (body.repeat && body.repeat->spacing)
      body.repeat->spacing = scaled(*body.repeat->spacing, transform_.scale);
  }

  void apply(Joint& joint) const {
    if (joint.anchor) carry(*joint.anchor);
    // The default of `up` does not turn with the axis.
    if (turns() && joint.type == JointType::six_dof && !joint.up)
      joint.up = glm::dquat(dvec3(1, 0, 0), glm::normalize(joint.axis)) * dvec3(0, 1, 0);
    turn(joint.axis);
    if (joint.up) turn(*joint.up);
  }

  void apply(Projectile& shot) const {
    carry(shot.position);
    if (shot.velocity) turn(*shot.velocity);
  }

  void apply(Action& action) const {
    if (action.point) carry(*action.point);
    if (action.position) carry(*action.position);
    turn(action.impulse);
    if (action.velocity) turn(*action.velocity);
  }

  void carry(dvec3& point) const {
    const dvec3 exact = transform_(point);
    for (int axis = 0; axis < 3; ++axis) {
      if (std::abs(exact[axis] - point[axis]) > 1e-9) point[axis] = tidy(exact)[axis];
    }
  }

 private:
  bool turns() const { return transform_.turn != Transform{}.turn; }
  void turn(dvec3& vector) const {
    if (turns()) vector = tidy(transform_.turn * vector);
  }

  const Transform& transform_;
};

/// A default place is written out, so that it can move.
void state_place(Scene& scene, const Item& item, const std::set<std::string>& moved_bodies) {
  if (item.kind == Item::joint) {
    Joint& joint = table_of(scene.joints, item);
    if (!moved_bodies.contains(Item{.name = joint.a}.source()))
      joint.anchor = place_of(scene, item);
  } else if (item.kind == Item::action) {
    Action& action = table_of(scene.actions, item);
    if (moved_bodies.contains(Item{.name = action.body}.source())) return;
    if (action.verb == Action::Verb::impulse) action.point = place_of(scene, item);
    if (action.verb == Action::Verb::launch) action.position = place_of(scene, item);
  }
}

Scene transformed_once(Scene scene, Items items, const Transform& transform) {
  std::set<std::string> bodies;
  for (const Item& item : items) {
    if (item.kind == Item::body) bodies.insert(item.name);
  }
  // Nodes follow their split body by themselves.
  std::erase_if(items, [&](const Item& item) {
    return item.kind == Item::body && bodies.contains(std::string(whole_of(item.name)));
  });
  for (const Item& item : items) state_place(scene, item, bodies);
  for (const Joint& joint : scene.joints) {
    if (bodies.contains(Item{.name = joint.a}.source()) ||
        bodies.contains(std::string(whole_of(joint.a))))
      items.push_back({Item::joint, joint.name});
  }
  const Transformer transformer(transform);
  for (const Item& item : sources_in(scene, items)) {
    if (item.kind == Item::pivot) {
      if (!bodies.contains(item.name))
        transformer.carry(table_of(scene.bodies, item).pivot.value());
    } else if (item.kind == Item::target) {
      transformer.carry(table_of(scene.projectiles, item).aim.value().target.value());
    } else {
      with_tables(scene, item.kind,
                  [&](auto& tables) { transformer.apply(table_of(tables, item)); });
    }
  }
  return with(std::move(scene), {});
}

}  // namespace

dvec3 tidy(const dvec3& point) {
  return glm::round(point * 1e4) / 1e4 + 0.0;
}

Extent extent_of(const Shape& shape) {
  Extent extent;
  add_shape(extent, shape, {1, 0, 0, 0}, dvec3(0));
  return extent;
}

Extent extent_of(const Body& body) {
  Extent extent;
  add_shape(extent, body.shape, body.placement.quaternion(), body.placement.position);
  return extent;
}

Extent extent_of(const Scene& scene, const Items& items) {
  Extent whole;
  for (const Item& item : items) {
    if (item.kind != Item::body) {
      if (const std::optional<dvec3> place = place_of(scene, item)) whole.add(*place);
      continue;
    }
    const Body& body = table_of(scene.bodies, item);
    const Extent one = extent_of(body);
    std::vector<Instance> copies = instances(scene, body);
    if (copies.empty()) copies.push_back({.position = body.placement.position});
    for (const Instance& copy : copies) {
      whole.add(one.low + (copy.position - body.placement.position));
      whole.add(one.high + (copy.position - body.placement.position));
    }
  }
  return whole;
}

std::optional<dvec3> place_of(const Scene& scene, const Item& item) {
  const auto position_of = [&](const std::string& name) {
    const Body& body = table_of(scene.bodies, {Item::body, name});
    if (name != body.name) {
      for (const Instance& copy : instances(scene, body)) {
        if (copy.name == name) return copy.position;
      }
    }
    return body.placement.position;
  };
  switch (item.kind) {
    case Item::body:
      return position_of(item.name);
    case Item::pivot:
      return table_of(scene.bodies, item).pivot;
    case Item::projectile:
      return table_of(scene.projectiles, item).position;
    case Item::target:
      return table_of(scene.projectiles, item).aim.value_or(Aim{}).target;
    case Item::joint: {
      const Joint& joint = table_of(scene.joints, item);
      return joint.anchor ? *joint.anchor : position_of(joint.a);
    }
    case Item::action:
      break;
  }
  const Action& action = table_of(scene.actions, item);
  if (action.verb == Action::Verb::impulse) return action.point.value_or(position_of(action.body));
  if (action.verb == Action::Verb::launch)
    return action.position.value_or(position_of(action.body));
  return std::nullopt;
}

void stand_on(Body& body, const dvec3& floor) {
  body.placement.position = tidy(body.placement.position + floor - extent_of(body).foot());
}

dvec3 Transform::operator()(const dvec3& point) const {
  return center + move + turn * (axes * (scale * (glm::conjugate(axes) * (point - center))));
}

Scene transformed(Scene scene, const Items& items, const Transform& transform) {
  const Items sources = sources_in(scene, items);
  if (transform.scale == dvec3(1) || extent_of(scene, sources).empty())
    return transformed_once(std::move(scene), sources, transform);
  const double underside = extent_of(scene, sources).low.y + transform.move.y;
  scene = transformed_once(std::move(scene), sources, transform);
  const Transform lift{.move = {0, underside - extent_of(scene, sources).low.y, 0}};
  return transformed_once(std::move(scene), sources, lift);
}

Scene with_mesh_scale(Scene scene, const Item& body, const dvec3& scale) {
  const dvec3 foot = extent_of(table_of(scene.bodies, body)).foot();
  table_of(scene.bodies, body).shape.source.scale = scale;
  scene = with(std::move(scene), {});
  stand_on(table_of(scene.bodies, body), foot);
  return scene;
}

dvec3 to_degrees(const glm::dquat& orientation) {
  const glm::dmat3 axes = glm::mat3_cast(orientation);
  const double level = std::hypot(axes[0].x, axes[0].y);
  const double about_y = std::atan2(-axes[0].z, level);
  // A quarter turn about Y lines X up with Z, and one angle then does for both.
  if (level < 1e-7) return glm::degrees(dvec3(std::atan2(-axes[2].y, axes[1].y), about_y, 0));
  const dvec3 angles = glm::degrees(
      dvec3(std::atan2(axes[1].z, axes[2].z), about_y, std::atan2(axes[0].y, axes[0].x)));
  // The other solution reads better for a body that is only turned far about Y.
  const auto opposite = [](double angle) { return angle > 0 ? angle - 180 : angle + 180; };
  if (std::abs(angles.x) + std::abs(angles.z) <= 180) return angles;
  return {opposite(angles.x), -opposite(angles.y), opposite(angles.z)};
}

}  // namespace impactlab::scene
