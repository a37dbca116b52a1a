#include "impactlab/scene/instances.hpp"

#include "impactlab/geometry/random.hpp"

namespace impactlab::scene {
namespace {

void add_corners(const Shape& shape, const glm::dquat& rotation, const glm::dvec3& offset,
                 std::vector<glm::dvec3>& corners) {
  constexpr int sides_touching_every_axis = 32;
  if (const auto solid = polyhedron(shape, sides_touching_every_axis)) {
    for (const glm::dvec3& vertex : solid->vertices) corners.push_back(rotation * vertex + offset);
    return;
  }
  for (const glm::dvec3& vertex : shape.vertices) corners.push_back(rotation * vertex + offset);
  if (shape.kind == ShapeKind::heightfield) {
    for (const glm::dvec3& vertex : mesh_of(shape.field).vertices)
      corners.push_back(rotation * vertex + offset);
  }
  for (const Part& part : shape.parts) {
    add_corners(part.shape, rotation * part.placement.quaternion(),
                rotation * part.placement.position + offset, corners);
  }
}

/// The spacing at which copies touch, or clear each other whichever way they are turned.
glm::dvec3 natural_spacing(const Scene& scene, const Body& leader) {
  std::vector<glm::dvec3> corners;
  add_corners(leader.shape, leader.placement.quaternion(), glm::dvec3{0}, corners);
  for (const Body& body : scene.bodies) {
    if (!body.repeat || body.repeat->with != leader.name) continue;
    add_corners(body.shape, body.placement.quaternion(),
                body.placement.position - leader.placement.position, corners);
  }
  glm::dvec3 low = corners.front();
  glm::dvec3 high = low;
  double reach = 0;
  double level_reach = 0;
  for (const glm::dvec3& corner : corners) {
    low = glm::min(low, corner);
    high = glm::max(high, corner);
    reach = std::max(reach, glm::length(corner));
    level_reach = std::max(level_reach, std::hypot(corner.x, corner.z));
  }
  const Repeat& repeat = *leader.repeat;
  glm::dvec3 size = high - low;
  if (repeat.yaw > 0) size.x = size.z = 2 * level_reach;
  return (repeat.tumble ? glm::dvec3(2 * reach) : size) + 2.0 * repeat.jitter;
}

/// Uniform over all rotations: a point on the 4-sphere, by Marsaglia's method.
glm::dquat random_rotation(geometry::Random& random) {
  const auto in_disc = [&] {
    for (;;) {
      const glm::dvec2 point{random.uniform(-1, 1), random.uniform(-1, 1)};
      if (const double squared = glm::dot(point, point); squared > 0 && squared < 1) return point;
    }
  };
  const glm::dvec2 first = in_disc();
  const glm::dvec2 second = glm::normalize(in_disc()) * std::sqrt(1 - glm::dot(first, first));
  return {first.x, first.y, second.x, second.y};
}

/// The copies of a body that leads, without names, and with only the velocities that `repeat` adds.
std::vector<Instance> lay_out(const Scene& scene, const Body& leader) {
  const Repeat& repeat = *leader.repeat;
  const glm::dvec3 spacing = repeat.spacing ? *repeat.spacing : natural_spacing(scene, leader);
  // A sequence for each purpose, so that a burst leaves the places as they were.
  geometry::Random places(scene.seed, leader.name);
  geometry::Random yaws(scene.seed, leader.name + "/yaw");
  geometry::Random spins(scene.seed, leader.name + "/spin");
  geometry::Random speeds(scene.seed, leader.name + "/burst");
  std::vector<Instance> copies;
  for (int layer = 0; layer < repeat.count.y; ++layer) {
    const glm::ivec2 size = repeat.layer_size(layer);
    for (int index = 0; index < size.x * size.y; ++index) {
      const int row = index / size.x;
      const glm::dvec3 cell(index % size.x - (size.x - 1) / 2.0, layer, row - (size.y - 1) / 2.0);
      Instance& copy = copies.emplace_back();
      copy.position =
          leader.placement.position + (cell * spacing + places.in_cube() * repeat.jitter);
      copy.orientation = repeat.tumble ? random_rotation(places) : leader.placement.quaternion();
      if (repeat.yaw > 0)
        copy.orientation =
            from_degrees({0, yaws.uniform(-1, 1) * repeat.yaw, 0}) * copy.orientation;
      copy.angular_velocity = spins.in_cube() * repeat.spin;
      if (!repeat.burst) continue;
      const glm::dvec3 away =
          copy.position - repeat.burst->from.value_or(leader.placement.position);
      const glm::dvec3 heading =
          glm::length(away) > 1e-9 ? glm::normalize(away) : speeds.direction();
      copy.velocity = heading * speeds.uniform(repeat.burst->speed.x, repeat.burst->speed.y);
    }
  }
  return copies;
}

/// The rigid motion that takes a body, and what goes with it, from where it is stated to a copy.
class Carriage {
 public:
  Carriage(const Body& body, const Instance& copy)
      : turn(copy.orientation * glm::conjugate(body.placement.quaternion())),
        from_(body.placement.position),
        to_(copy.position) {}

  glm::dvec3 carry(const glm::dvec3& point) const { return to_ + turn * (point - from_); }

  glm::dquat turn;

 private:
  glm::dvec3 from_;
  glm::dvec3 to_;
};

glm::dvec3 stated_center_of_mass(const Body& body) {
  return body.placement.position +
         body.placement.quaternion() * (mass_properties(body.shape).center + body.center_shift);
}

/// Turns the leader's copies into those of a body that goes with it.
void take_along(const Body& leader, const Body& body, std::vector<Instance>& copies) {
  const glm::dvec3 arm = leader.repeat->spin > 0
                             ? stated_center_of_mass(body) - stated_center_of_mass(leader)
                             : glm::dvec3{0};
  for (Instance& copy : copies) {
    const Carriage carriage(leader, copy);
    copy.position = carriage.carry(body.placement.position);
    copy.orientation = glm::normalize(carriage.turn * body.placement.quaternion());
    copy.velocity += glm::cross(copy.angular_velocity, carriage.turn * arm);
  }
}

}  // namespace

BodyIndex::BodyIndex(const Scene& scene) {
  bodies_.reserve(scene.bodies.size());
  for (const Body& body : scene.bodies) bodies_.emplace(body.name, &body);
}

const Body* BodyIndex::find(std::string_view name) const {
  const auto found = bodies_.find(name.substr(0, name.find('/')));
  if (found == bodies_.end()) return nullptr;
  if (!found->second->split) return found->second;
  const auto node = bodies_.find(name.substr(0, name.find('/', found->first.size() + 1)));
  return node != bodies_.end() ? node->second : nullptr;
}

const Body* BodyIndex::find_repeated(std::string_view name) const {
  const Body* body = find(name);
  return body != nullptr && body->repeat && body->name == name ? body : nullptr;
}

const Body& leader_of(const Scene& scene, const Body& body) {
  const Body* leader =
      body.repeat && !body.repeat->with.empty() ? scene.find_body(body.repeat->with) : nullptr;
  return leader != nullptr && leader->repeat ? *leader : body;
}

std::int64_t copy_count(const Scene& scene, const Body& body) {
  return body.repeat ? leader_of(scene, body).repeat->total() : 1;
}

std::vector<Instance> instances(const Scene& scene, const Body& body) {
  if (!body.starts()) return {};
  const glm::dvec3 velocity = body.launch_velocity();
  if (!body.repeat) {
    return {{body.name, body.placement.position, body.placement.quaternion(), velocity,
             body.angular_velocity}};
  }
  const Body& leader = leader_of(scene, body);
  std::vector<Instance> copies = lay_out(scene, leader);
  if (&leader != &body) take_along(leader, body, copies);
  const bool flung =
      body.type == BodyType::dynamic && (leader.repeat->burst || leader.repeat->spin > 0);
  for (std::size_t index = 0; index < copies.size(); ++index) {
    Instance& copy = copies[index];
    copy.name = body.name + "/" + std::to_string(index);
    copy.velocity = flung ? copy.velocity + velocity : velocity;
    copy.angular_velocity =
        flung ? copy.angular_velocity + body.angular_velocity : body.angular_velocity;
  }
  return copies;
}

std::vector<JointInstance> joint_instances(const Scene& scene) {
  if (scene.joints.empty()) return {};
  const BodyIndex bodies(scene);
  std::vector<JointInstance> all;
  for (const Joint& joint : scene.joints) {
    const Body* a = bodies.find_repeated(joint.a);
    const Body* b = bodies.find_repeated(joint.b);
    const Body* carrier = a != nullptr ? a : b;
    if (carrier == nullptr || !carrier->placed) {
      all.push_back({joint, &joint});
      continue;
    }
    const glm::dvec3 up = joint.up.value_or(
        glm::dquat(glm::dvec3(1, 0, 0), glm::normalize(joint.axis)) * glm::dvec3(0, 1, 0));
    for (const Instance& copy : instances(scene, *carrier)) {
      const std::string number = copy.name.substr(carrier->name.size());
      const Carriage carriage(*carrier, copy);
      JointInstance& made = all.emplace_back(JointInstance{joint, &joint});
      made.name += number;
      if (a != nullptr) made.a += number;
      if (b != nullptr) made.b += number;
      if (joint.anchor) made.anchor = carriage.carry(*joint.anchor);
      made.axis = carriage.turn * joint.axis;
      made.up = carriage.turn * up;
    }
  }
  return all;
}

}  // namespace impactlab::scene
