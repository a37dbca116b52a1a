#include "impactlab/debugger/frames.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "impactlab/debugger/joints.hpp"
#include "impactlab/debugger/moment.hpp"

namespace impactlab::debugger {
namespace {

bool pushes(const capture::Body* body) {
  return body != nullptr && !body->properties.has(Properties::trigger);
}

/// Calls `deepen` with the index of each dynamic body that a contact overlaps, and the depth.
template <class Deepen>
void visit_overlaps(const capture::State& state, const std::vector<capture::Contact>& contacts,
                    const Deepen& deepen) {
  for (const capture::Contact& contact : contacts) {
    if (!(contact.distance < 0) || !is_sound(contact)) continue;
    const capture::Body* a = state.find(contact.a);
    const capture::Body* b = state.find(contact.b);
    if (!pushes(a) || !pushes(b)) continue;
    for (const capture::Body* body : {a, b}) {
      if (body->properties.has(Properties::dynamic))
        deepen(static_cast<std::size_t>(body - state.bodies.data()), -contact.distance);
    }
  }
}

}  // namespace

void FrameMaker::stand_upright() {
  upright_ = upright_turn(reader_.state(0).world);
}

frame::Pose FrameMaker::turned(const frame::Pose& pose) const {
  return {upright_ * pose.position, upright_ * pose.orientation};
}

FrameMaker::Known FrameMaker::know(const capture::State& state, const capture::Body& body) {
  const Properties& properties = body.properties;
  const capture::Life& life = *reader_.life(body.id());
  const auto old = std::ranges::lower_bound(known_, body.id(), {},
                                            [](const Known& known) { return known.properties.id; });
  if (old != known_.end() && old->is_named != life.name.empty()) {
    Properties awake = old->properties;
    awake.flags = (awake.flags & ~Properties::asleep) | (properties.flags & Properties::asleep);
    if (capture::detail::same_bits(awake, properties))
      return {properties, old->figure, old->info, old->is_named};
  }
  const auto figure = figures_.of(state, properties.shape);
  glm::vec3 inertia = inertia_of(properties);
  std::sort(&inertia.x, &inertia.x + 3);
  const bool is_swept =
      properties.ccd_threshold > 0 && is_sound(capture::Vector{properties.ccd_radius, 0, 0});
  frame::BodyInfo info{.name = name_of(life),
                       .source = name_of(life),
                       .type = type_of(properties),
                       .model = figure->model,
                       .look = look_of(properties, figure->length),
                       .mass = mass_of(properties),
                       .inertia = inertia,
                       .margin = figure->margin,
                       .outset = figure->outset,
                       .swept_radius = is_swept ? properties.ccd_radius : 0};
  return {properties, figure, std::make_shared<const frame::BodyInfo>(std::move(info)),
          !life.name.empty()};
}

frame::Body FrameMaker::describe(const capture::Body& body, const Known& known,
                                 float overlap) const {
  const auto is_marked = [&](Fault kind) {
    return std::ranges::binary_search(marks_, std::pair(body.id(), kind));
  };
  frame::Body shown{.id = body.id(),
                    .info = known.info,
                    .overlap = overlap,
                    .asleep = body.properties.has(Properties::asleep),
                    .tunnelled = is_marked(Fault::tunnelling),
                    .embedded = is_marked(Fault::embedded)};
  const frame::Pose pose = to_pose(body.motion.pose);
  const glm::vec3 velocity = to_glm(body.motion.velocity);
  const glm::vec3 spin = to_glm(body.motion.angular_velocity);
  shown.pose = turned(pose);
  shown.velocity = upright_ * velocity;
  shown.angular_velocity = upright_ * spin;
  const Box box = known.figure->bounds(shown.pose);
  shown.low = box.low;
  shown.high = box.high;
  shown.turn_rate = glm::length(spin);
  shown.kinetic_energy = kinetic_energy(body.properties, pose.orientation, velocity, spin);
  if (is_sound(body.properties.gravity)) {
    shown.potential_energy =
        -known.info->mass * glm::dot(to_glm(body.properties.gravity), pose.position);
  }
  return shown;
}

void FrameMaker::add_to(frame::Metrics& metrics, const frame::Body& body,
                        const Known& known) const {
  if (body.info->type != frame::BodyType::dynamic) return;
  const glm::dvec3 momentum = body.info->mass * body.velocity;
  const glm::quat& turn = body.pose.orientation;
  const glm::dvec3 spin_momentum =
      turn * (inertia_of(known.properties) * (glm::conjugate(turn) * body.angular_velocity));
  metrics.kinetic_energy += body.kinetic_energy;
  metrics.potential_energy += body.potential_energy;
  metrics.momentum += momentum;
  metrics.angular_momentum += spin_momentum + glm::cross(glm::dvec3(body.pose.position), momentum);
  metrics.deepest_overlap = std::max<double>(metrics.deepest_overlap, body.overlap);
  metrics.top_speed = std::max<double>(metrics.top_speed, glm::length(body.velocity));
  metrics.dynamic_bodies += 1;
  metrics.awake += body.asleep ? 0 : 1;
  metrics.tunnelled += body.tunnelled ? 1 : 0;
  metrics.embedded += body.embedded ? 1 : 0;
}

std::vector<frame::Contact> FrameMaker::contacts_of(const capture::State& state,
                                                    const std::vector<capture::Contact>& contacts,
                                                    const capture::Step& step) const {
  std::vector<frame::Contact> shown;
  shown.reserve(contacts.size());
  for (const capture::Contact& contact : contacts) {
    if (!is_sound(contact) || !pushes(state.find(contact.a)) || !pushes(state.find(contact.b)))
      continue;
    shown.push_back({upright_ * to_glm(contact.point), upright_ * to_glm(contact.normal),
                     -contact.distance, contact.impulse / step.step_length, contact.a, contact.b});
  }
  return shown;
}

void FrameMaker::renew_backdrop(const capture::State& state, const capture::Step& step) {
  std::vector<Known> known;
  known.reserve(state.bodies.size());
  for (const capture::Body& body : state.bodies) known.push_back(know(state, body));
  known_ = std::move(known);
  visit_overlaps(state, state.resting_contacts, [&](std::size_t index, float depth) {
    known_[index].overlap = std::max(known_[index].overlap, depth);
  });
  resting_contacts_ = std::make_shared<const std::vector<frame::Contact>>(
      contacts_of(state, state.resting_contacts, step));

  std::vector<frame::Body> all;
  all.reserve(known_.size());
  resting_metrics_ = {};
  for (std::size_t i = 0; i < known_.size(); ++i) {
    const capture::Body& body = state.bodies[i];
    if (!is_sound(body.motion)) continue;
    all.push_back(describe(body, known_[i], known_[i].overlap));
    if (!body.moving) add_to(resting_metrics_, all.back(), known_[i]);
  }
  backdrop_ = std::make_shared<const frame::Backdrop>(std::move(all));
}

void FrameMaker::add_joints(const capture::State& state, frame::Frame& frame) const {
  std::set<std::string> names;
  std::map<Id, capture::Load> loads;
  for (const capture::Load& load : state.loads) loads[load.joint] = load;
  frame.joints.reserve(state.joints.size());
  for (const auto& [id, source] : state.joints) {
    std::optional<frame::Joint> joint = placed_joint(state, source.constraint);
    if (!joint || (joint->a == no_id && joint->b == no_id)) continue;
    joint->name = name_of(source);
    if (!source.name.empty() && !names.insert(joint->name).second)
      joint->name += "_" + std::to_string(id);
    joint->frame_a = turned(joint->frame_a);
    joint->frame_b = turned(joint->frame_b);
    if (joint->a == no_id) joint = reversed(*joint);
    if (const auto load = loads.find(id); load != loads.end()) {
      joint->force = load->second.force;
      joint->torque = load->second.torque;
    }
    frame.joints.push_back(std::move(*joint));
  }
}

void FrameMaker::add_impacts(const capture::State& state, const capture::Step& step,
                             frame::Frame& frame) const {
  // A body that merely lies there gains this much in a step, before its contact takes it away.
  const float least_speed = frame::Impact::slowest + glm::length(frame.gravity) * step.step_length;
  const auto earlier = [&](Id id, const glm::vec3& point) {
    const auto found = std::ranges::lower_bound(earlier_, id, {}, &capture::Motion::id);
    const bool moved = found != earlier_.end() && found->id == id && is_sound(*found);
    return moved ? kinetics_of(*found).velocity_at(point) : glm::vec3(0);
  };
  for (const capture::Contact& contact : state.contacts) {
    if (!(contact.impulse > 0) || !is_sound(contact)) continue;
    const auto [low, high] = std::minmax(contact.a, contact.b);
    if (!frame.impacts.empty() && frame.impacts.back().a == low && frame.impacts.back().b == high) {
      frame.impacts.back().impulse += contact.impulse;
      continue;
    }
    const glm::vec3 point = to_glm(contact.point);
    const glm::vec3 normal = to_glm(contact.normal) * (low == contact.a ? 1.0F : -1.0F);
    const glm::vec3 approach = earlier(low, point) - earlier(high, point);
    const float closing = -glm::dot(approach, normal);
    if (!(closing > least_speed)) continue;
    const frame::Body* a = frame.find(low);
    const frame::Body* b = frame.find(high);
    if (a == nullptr || b == nullptr) continue;
    const glm::vec3 parting = kinetics_of(state.find(low)->motion).velocity_at(point) -
                              kinetics_of(state.find(high)->motion).velocity_at(point);
    frame.impacts.push_back({.time = std::max(0.0, step.time - step.step_length),
                             .a = low,
                             .b = high,
                             .material_a = a->info->look.material,
                             .material_b = b->info->look.material,
                             .point = upright_ * point,
                             .normal = upright_ * normal,
                             .closing_speed = closing,
                             .parting_speed = std::max(0.0F, glm::dot(parting, normal)),
                             .sliding_speed = glm::length(approach + closing * normal),
                             .impulse = contact.impulse});
  }
}

frame::Frame FrameMaker::make(std::size_t index) {
  if (index == 0) earlier_.clear();
  if (index > 0 && earlier_index_ != index - 1) earlier_ = reader_.state(index - 1).motions;
  earlier_index_.reset();
  const capture::State& state = reader_.state(index);
  const capture::Step step = reader_.step(index);
  Marks marks;
  for (const Spell& spell : spells) {
    if (step.time >= spell.from && step.time <= spell.until)
      marks.emplace_back(spell.body, spell.kind);
  }
  std::ranges::sort(marks);
  // A body that is not finite has no place to be shown in, so the backdrop must lack it too.
  const bool is_whole = std::ranges::all_of(
      state.motions, [](const capture::Motion& motion) { return is_sound(motion); });
  if (revision_ != reader_.revision(index) || marks != marks_ || !is_whole) {
    revision_.reset();
    marks_ = std::move(marks);
    renew_backdrop(state, step);
    if (is_whole) revision_ = reader_.revision(index);
  }

  frame::Frame frame{.step = static_cast<std::int64_t>(index), .time = step.time};
  if (is_sound(state.world.gravity)) frame.gravity = upright_ * to_glm(state.world.gravity);
  frame.contacts = contacts_of(state, state.contacts, step);
  frame.resting_contacts = resting_contacts_;
  frame.metrics = resting_metrics_;
  frame.metrics.contacts = static_cast<int>(frame.contacts.size() + resting_contacts_->size());
  std::vector<float> overlaps(state.contacts.empty() ? 0 : known_.size());
  visit_overlaps(state, state.contacts, [&](std::size_t body, float depth) {
    overlaps[body] = std::max(overlaps[body], depth);
  });
  std::vector<frame::Body> own;
  own.reserve(state.motions.size());
  for (const capture::Motion& motion : state.motions) {
    if (!is_sound(motion)) continue;
    const capture::Body& body = *state.find(motion.id);
    const auto at = static_cast<std::size_t>(&body - state.bodies.data());
    own.push_back(describe(body, known_[at], overlaps.empty() ? 0 : overlaps[at]));
    add_to(frame.metrics, own.back(), known_[at]);
  }
  frame.bodies = {backdrop_, std::move(own)};
  add_joints(state, frame);
  add_impacts(state, step, frame);
  earlier_ = state.motions;
  earlier_index_ = index;
  return frame;
}

}  // namespace impactlab::debugger
