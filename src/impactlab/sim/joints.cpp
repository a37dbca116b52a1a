// The scene's joints: making, driving and breaking them.

#include <unordered_map>

#include "impactlab/robust/world.hpp"
#include "impactlab/scene/instances.hpp"
#include "impactlab/sim/behaviour.hpp"
#include "impactlab/sim/bond.hpp"
#include "impactlab/sim/changed_key.hpp"
#include "impactlab/sim/constraint.hpp"
#include "impactlab/sim/convert.hpp"

namespace impactlab::sim {
namespace {

using scene::JointType;

struct Joint {
  const scene::Joint* source;
  std::string name;  ///< With the number of its copy.
  frame::BodyId a;
  frame::BodyId b;
  btTransform frame_a;  ///< In the shape's frame, which outlasts a change of the centre of mass.
  btTransform frame_b;
  std::unique_ptr<Bond> bond;
  bool broken = false;
  bool gone = false;  ///< With one of its bodies.

  Rating rating() const { return {source->break_force, source->break_torque}; }
};

void report_limits(const scene::Joint& source, frame::Joint& joint) {
  const glm::vec2 unlimited(1, -1);
  const glm::vec2 limits = source.limits ? glm::vec2(*source.limits) : unlimited;
  switch (source.type) {
    case JointType::fixed:
      break;
    case JointType::hinge:
      joint.angular_low.x = glm::radians(limits.x);
      joint.angular_high.x = glm::radians(limits.y);
      break;
    case JointType::slider:
      joint.linear_low.x = limits.x;
      joint.linear_high.x = limits.y;
      break;
    case JointType::point:
    case JointType::cone_twist:
      joint.angular_high =
          source.limits ? glm::radians(glm::vec3(limits.y, limits.x, limits.x)) : glm::vec3(-1);
      joint.angular_low = -joint.angular_high;
      break;
    case JointType::six_dof:
      joint.linear_low = source.linear_low;
      joint.linear_high = source.linear_high;
      joint.angular_low = glm::radians(source.angular_low);
      joint.angular_high = glm::radians(source.angular_high);
  }
}

/// How far `a` has slid along the axis, or else turned about it.
float coordinate(JointType type, const btTransform& a, const btTransform& b) {
  const btTransform relative = b.inverseTimes(a);
  if (type == JointType::slider) return relative.getOrigin().x();
  const btMatrix3x3& turn = relative.getBasis();
  return glm::degrees(std::atan2(turn[2][1] - turn[1][2], turn[1][1] + turn[2][2]));
}

class Joints final : public Behaviour {
 public:
  explicit Joints(World& world) : world_(world) {
    for (const scene::JointInstance& placed : scene::joint_instances(world.scene)) {
      const Entity* a = world.find(placed.a);
      const Entity* b = world.find(placed.b);
      if (a == nullptr || (b == nullptr && !placed.b.empty())) continue;  // A body is not placed.
      const btTransform frame = joint_frame(placed, to_glm(a->pose().getOrigin()));
      for (const Entity* end : {a, b}) {
        if (end != nullptr) joints_of_[end->id].push_back(joints_.size());
      }
      unsettled_.push_back(joints_.size());
      joints_.push_back({placed.source, placed.name, a->id, b != nullptr ? b->id : frame::no_body,
                         a->pose().inverseTimes(frame),
                         b != nullptr ? b->pose().inverseTimes(frame) : frame});
    }
    world.joints_of = [this](frame::BodyId id) { return holding(id); };
    world.on_removal.emplace_back([this](const Entity& entity) { disconnect(entity); });
    world.bonded.before_change.emplace_back([this](const Entity& entity) {
      notice_breaks();
      disconnect(entity);
    });
    world.bonded.after_change.emplace_back([this](const Succession& split) { pass_on(split); });
  }

  /// Bullet searches its list from the front for each joint that leaves, and moves its last joint
  /// into the gap. So after the first, the last is at the front.
  ~Joints() override {
    if (!joints_.empty()) joints_.front().bond.reset();
    while (!joints_.empty()) joints_.pop_back();
  }
  Joints(const Joints&) = delete;
  Joints& operator=(const Joints&) = delete;

  void execute(const Command& command) override {
    const ChangedKey key(command);
    if (key.table != "joint") return;
    for (const Joint& joint : joints_) {
      if (!joint.bond || joint.broken || !key.has_name(joint.source->name)) continue;
      set_strength(joint);
      joint.bond->wake();
    }
  }

  void before_step(double length) override {
    settle();
    for (const Joint& joint : joints_) {
      if ((joint.source->motor || joint.source->spring) && joint.bond && !joint.broken)
        drive(joint, length);
    }
  }

  void after_step(double /*length*/) override { notice_breaks(); }

  void notice_breaks() {
    for (Joint& joint : joints_) {
      if (!joint.bond || joint.broken || !joint.bond->is_broken()) continue;
      joint.broken = true;
      world_.events.push_back({.time = world_.clock.time(),
                               .type = frame::EventType::snap,
                               .a = name_of(joint.a),
                               .b = name_of(joint.b),
                               .joint = joint.name,
                               .point = to_glm(world_frame(joint.a, joint.frame_a).getOrigin())});
    }
  }

  void settle() override {
    std::ranges::sort(unsettled_);
    for (const std::size_t index : std::exchange(unsettled_, {})) {
      Joint& joint = joints_[index];
      joint.gone = world_.find(joint.a) == nullptr ||
                   (joint.b != frame::no_body && world_.find(joint.b) == nullptr);
      if (!joint.gone && !joint.bond && !joint.broken) connect(joint);
    }
  }

  void report(frame::Frame& frame) const override {
    frame.joints.reserve(joints_.size());
    for (const Joint& joint : joints_) {
      if (joint.gone) continue;
      const btTransform a = world_frame(joint.a, joint.frame_a);
      const btTransform b = world_frame(joint.b, joint.frame_b);
      frame::Joint& shown =
          frame.joints.emplace_back(frame::Joint{.name = joint.name,
                                                 .type = joint.source->type,
                                                 .a = joint.a,
                                                 .b = joint.b,
                                                 .frame_a = to_pose(a),
                                                 .frame_b = to_pose(b),
                                                 .coordinate = coordinate(joint.source->type, a, b),
                                                 .broken = joint.broken});
      report_limits(*joint.source, shown);
      if (!joint.broken) joint.rating().report(joint.bond->load(a.getOrigin()), shown);
    }
  }

  void add_state(StateBytes& state) const override {
    for (const Joint& joint : joints_) {
      if (!joint.gone) state.add(joint.broken);
    }
  }

 private:
  std::vector<HeldJoint> holding(frame::BodyId id) const {
    std::vector<HeldJoint> held;
    const auto found = joints_of_.find(id);
    if (found == joints_of_.end()) return held;
    for (const std::size_t index : found->second) {
      const Joint& joint = joints_[index];
      if (!joint.broken && !joint.gone)
        held.push_back({joint.source, joint.a, joint.b, joint.frame_a, joint.frame_b});
    }
    return held;
  }

  void disconnect(const Entity& entity) {
    const auto found = joints_of_.find(entity.id);
    if (found == joints_of_.end()) return;
    for (const std::size_t index : found->second) {
      Joint& joint = joints_[index];
      if (joint.bond) joint.bond->wake();
      joint.bond.reset();
      unsettled_.push_back(index);
    }
  }

  /// Each joint stays with the piece that it was on.
  void pass_on(const Succession& split) {
    const auto found = joints_of_.extract(split.parent.id);
    if (!found) return;
    for (const std::size_t index : found.mapped()) {
      Joint& joint = joints_[index];
      const bool is_a = joint.a == split.parent.id;
      btTransform& local = is_a ? joint.frame_a : joint.frame_b;
      const btTransform frame = split.parent.pose() * local;
      const Entity& heir = split.heir_at(frame.getOrigin());
      joints_of_[heir.id].push_back(index);
      (is_a ? joint.a : joint.b) = heir.id;
      if (&heir != &split.parent) local = heir.pose().inverseTimes(frame);
    }
  }

  std::string name_of(frame::BodyId id) const {
    return id == frame::no_body ? "" : world_.find(id)->name();
  }

  btTransform world_frame(frame::BodyId id, const btTransform& local) const {
    return id == frame::no_body ? local : world_.find(id)->pose() * local;
  }

  JointEnd end(frame::BodyId id, const btTransform& local) {
    if (id == frame::no_body) return {ground_, local};
    const Entity& entity = *world_.find(id);
    return {*entity.body, entity.shape_in_body * local};
  }

  void connect(Joint& joint) {
    joint.bond = std::make_unique<Bond>(
        world_,
        make_constraint(*joint.source, end(joint.a, joint.frame_a), end(joint.b, joint.frame_b)));
    set_strength(joint);
    drive(joint, world_.clock.step_length());
  }

  static void drive(const Joint& joint, double step_length) {
    drive_constraint(joint.bond->constraint(), *joint.source, step_length);
  }

  void set_strength(const Joint& joint) const {
    btTypedConstraint& constraint = joint.bond->constraint();
    if (world_.has(scene::Fix::force_breaking)) {
      world_.engine.robust()->set_strength(constraint, joint.rating().strength());
    } else {
      constraint.setBreakingImpulseThreshold(
          breaking_impulse(joint.source->break_force, joint.source->break_torque));
    }
  }

  World& world_;
  /// Stands for the world. Bullet's own `getFixedBody` is shared by the whole process.
  btRigidBody ground_{0, nullptr, nullptr};
  std::vector<Joint> joints_;
  std::unordered_map<frame::BodyId, std::vector<std::size_t>> joints_of_;
  std::vector<std::size_t> unsettled_;  ///< Those that have lost a Bullet body, or never had one.
};

}  // namespace

std::unique_ptr<Behaviour> make_joints(World& world) {
  return std::make_unique<Joints>(world);
}

}  // namespace impactlab::sim
