#include "impactlab/capture/state.hpp"

#include <algorithm>

namespace impactlab::capture {
namespace {

using detail::Change;

Body& known_body(State& state, Id id) {
  const auto found = std::ranges::lower_bound(state.bodies, id, {}, &Body::id);
  if (found == state.bodies.end() || found->id() != id)
    throw ReadError("a record names a body that is not there");
  return *found;
}

void read_shape(State& state, detail::Decoder& in) {
  const auto shape = std::make_shared<const Shape>(in.get_shape());
  for (const Shape::Child& child : shape->children) {
    if (child.shape >= shape->head.id) throw ReadError("a compound shape contains itself");
    state.shape(child.shape);
  }
  if (!state.shapes.emplace(shape->head.id, shape).second)
    throw ReadError("a shape is described twice");
}

Id read_body(State& state, detail::Decoder& in) {
  const auto properties = in.get<Properties>();
  state.shape(properties.shape);
  if (properties.id == no_id) throw ReadError("a body has no number");
  const bool is_new = state.bodies.empty() || properties.id > state.bodies.back().id();
  Body& body = is_new ? state.bodies.emplace_back() : known_body(state, properties.id);
  body.properties = properties;
  body.motion.id = properties.id;
  in.get_list(body.name);
  in.get_list(body.ignored);
  return properties.id;
}

}  // namespace

const Body* State::find(Id id) const {
  if (bodies.empty()) return nullptr;
  // Bodies tend to come and go at the end, so most are where their number says.
  const std::size_t guess = id - bodies.front().id();
  if (guess < bodies.size() && bodies[guess].id() == id) return &bodies[guess];
  const auto found = std::ranges::lower_bound(bodies, id, {}, &Body::id);
  return found != bodies.end() && found->id() == id ? &*found : nullptr;
}

const Shape& State::shape(Id id) const {
  const auto found = shapes.find(id);
  if (found == shapes.end()) throw ReadError("a record names a shape that is not there");
  return *found->second;
}

State::Touched State::apply_changes(detail::Bytes bytes) {
  Touched touched;
  std::vector<Id> stirred;
  std::vector<Contact> settled;
  for (detail::Decoder in(bytes); !in.empty();) {
    switch (in.get<Change>()) {
      case Change::world:
        world = in.get<World>();
        break;
      case Change::shape:
        read_shape(*this, in);
        break;
      case Change::forget_shape:
        shapes.erase(in.get<Id>());
        break;
      case Change::body:
        touched.described.push_back(read_body(*this, in));
        break;
      case Change::remove_body:
        touched.removed.push_back(known_body(*this, in.get<Id>()).id());
        stirred.push_back(touched.removed.back());
        break;
      case Change::wake:
        stirred.push_back(in.get<Id>());
        known_body(*this, stirred.back()).moving = true;
        break;
      case Change::rest: {
        const auto motion = in.get<Motion>();
        Body& body = known_body(*this, motion.id);
        body.motion = motion;
        body.moving = false;
        break;
      }
      case Change::joint: {
        const auto constraint = in.get<Constraint>();
        Joint& joint = joints[constraint.id];
        joint.constraint = constraint;
        in.get_list(joint.name);
        break;
      }
      case Change::remove_joint:
        joints.erase(in.get<Id>());
        break;
      case Change::resting_contacts:
        in.get_manifold(settled);
        break;
      default:
        throw ReadError("a change is of no known kind");
    }
  }
  if (!touched.removed.empty()) {
    std::ranges::sort(touched.removed);
    std::erase_if(bodies, [&](const Body& body) {
      return std::ranges::binary_search(touched.removed, body.id());
    });
  }
  if (!stirred.empty()) {
    std::ranges::sort(stirred);
    std::erase_if(resting_contacts, [&](const Contact& contact) {
      return std::ranges::binary_search(stirred, contact.a) ||
             std::ranges::binary_search(stirred, contact.b);
    });
  }
  resting_contacts.insert(resting_contacts.end(), settled.begin(), settled.end());
  return touched;
}

void State::apply_motion(detail::Bytes bytes) {
  motions.clear();
  loads.clear();
  contacts.clear();
  if (!bytes.empty()) {
    detail::Decoder in(bytes);
    in.get_list(motions);
    in.get_list(loads);
    while (!in.empty()) in.get_manifold(contacts);
  }
  const auto by_id = [](const Motion& a, const Motion& b) { return a.id < b.id; };
  if (!std::ranges::is_sorted(motions, by_id)) std::ranges::sort(motions, by_id);
  auto next = motions.begin();
  for (Body& body : bodies) {
    if (!body.moving) continue;
    if (next == motions.end() || next->id != body.id())
      throw ReadError("a step lacks the motion of a body");
    body.motion = *next++;
  }
  if (next != motions.end()) throw ReadError("a step moves a body that is not there");
}

void State::encode(detail::Encoder& out) const {
  out.put(Change::world, world);
  for (const auto& [id, shape] : shapes) out.put_shape(*shape);
  for (const Body& body : bodies) {
    out.put(Change::body, body.properties);
    out.put_list(body.name);
    out.put_list(body.ignored);
    if (!body.moving) out.put(Change::rest, body.motion);
  }
  for (const auto& [id, joint] : joints) {
    out.put(Change::joint, joint.constraint);
    out.put_list(joint.name);
  }
  for (const Contact& contact : resting_contacts) {
    out.put(Change::resting_contacts);
    out.put_manifold(contact.a, contact.b, 1);
    out.put_point(contact.point, contact.normal, contact.distance, contact.impulse);
  }
}

}  // namespace impactlab::capture
