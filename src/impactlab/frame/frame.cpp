#include "impactlab/frame/frame.hpp"

#include <algorithm>
#include <array>

namespace impactlab::frame {
namespace {

template <class Item>
const Item* find_id(const std::vector<Item>& items, std::uint32_t id) {
  const auto found =
      std::lower_bound(items.begin(), items.end(), id,
                       [](const Item& item, std::uint32_t key) { return item.id < key; });
  return found != items.end() && found->id == id ? &*found : nullptr;
}

/// Blends about the centre of mass, which is the point that flies straight.
Pose blended_pose(const Body& earlier, const Body& later, float fraction) {
  const glm::vec3& center = later.info->center_of_mass;
  Pose pose{glm::mix(earlier.pose.to_world(center), later.pose.to_world(center), fraction),
            glm::slerp(earlier.pose.orientation, later.pose.orientation, fraction)};
  pose.position -= pose.orientation * center;
  return pose;
}

/// Moves a pose that rides on a body from where the body was to where it is drawn.
void carry(Pose& rider, const Body* from, const Body* to) {
  if (from == nullptr) return;
  rider = {to->pose.to_world(from->pose.to_local(rider.position)),
           to->pose.orientation * glm::conjugate(from->pose.orientation) * rider.orientation};
}

/// Explosions and shattering come at the very end of a step. Until then, what they destroy is still
/// there, coasting, and the pieces are not.
void undo_destruction(Frame& frame, const Frame& earlier, double span) {
  const auto destroys = [](const Event& event) {
    return event.type == EventType::explode || event.type == EventType::shatter ||
           event.type == EventType::fracture;
  };
  if (std::ranges::none_of(frame.events, destroys)) return;
  Bodies bodies = earlier.bodies;
  for (Body& body : bodies.edit()) {
    if (const Body* survivor = frame.find(body.id)) {
      body.pose = survivor->pose;
    } else if (body.info->type != BodyType::fixed) {
      const glm::vec3 center = body.center_of_mass() + body.velocity * static_cast<float>(span);
      const glm::quat turn{1, body.angular_velocity * static_cast<float>(span / 2)};
      body.pose.orientation = glm::normalize(turn * body.pose.orientation);
      body.pose.position = center - body.pose.orientation * body.info->center_of_mass;
    }
  }
  frame.bodies = std::move(bodies);
  frame.joints = earlier.joints;
}

}  // namespace

std::string_view name(EventType type) {
  static constexpr std::array names{"hit", "stick", "break", "explode", "shatter", "fracture"};
  return names.at(static_cast<std::size_t>(type));
}

Frame blend(const Frame& earlier, const Frame& later, double fraction) {
  Frame frame = later;
  if (fraction >= 1) return frame;
  frame.time = glm::mix(earlier.time, later.time, fraction);
  if (earlier.bodies.backdrop() != later.bodies.backdrop()) frame.bodies.edit();
  for (Body& body : frame.bodies.own()) {
    const Body* before = earlier.find(body.id);
    if (before == nullptr || before->pose == body.pose) continue;
    body.pose = blended_pose(*before, body, static_cast<float>(fraction));
  }
  for (Joint& joint : frame.joints) {
    carry(joint.frame_a, later.find(joint.a), frame.find(joint.a));
    carry(joint.frame_b, later.find(joint.b), frame.find(joint.b));
  }
  undo_destruction(frame, earlier, frame.time - earlier.time);
  for (Projectile& projectile : frame.projectiles) {
    if (const Projectile* before = find_id(earlier.projectiles, projectile.id)) {
      projectile.position = glm::mix(before->position, projectile.position, fraction);
    }
  }
  return frame;
}

}  // namespace impactlab::frame
