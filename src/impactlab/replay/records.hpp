#pragma once

#include <concepts>

#include "impactlab/replay/archive.hpp"
#include "impactlab/replay/replay.hpp"

// The layout of every record in a replay. Released files must stay readable: a new enumerator or
// command goes at the end of its list, and any other change needs a new `current_version` and a
// branch for the old one.

namespace impactlab::replay::replay_format {

/// The record, const for an Encoder.
template <class T, class Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

void transfer(auto& file, Is<frame::Pose> auto& pose) {
  file.f32(pose.position, pose.orientation);
}

void transfer(auto& file, Is<frame::Vertex> auto& vertex) {
  file.f32(vertex.position, vertex.normal);
  file.flags(vertex.fractured);
}

void transfer(auto& file, Is<frame::Image> auto& image) {
  file.text(image.name, image.bytes);
}

void transfer(auto& file, Is<frame::Texture> auto& texture) {
  using enum frame::Wrap;
  file.shared_in_place(texture.image);
  file.choice(texture.wrap_u, {repeat, clamp, mirror});
  file.choice(texture.wrap_v, {repeat, clamp, mirror});
  file.flags(texture.nearest);
}

void transfer(auto& file, Is<frame::PbrMaterial> auto& material) {
  using enum frame::AlphaMode;
  file.text(material.name);
  file.f32(material.base_color, material.metallic, material.roughness, material.emissive,
           material.normal_scale, material.occlusion_strength, material.alpha_cutoff);
  for (auto* texture : frame::textures_of(material)) transfer(file, *texture);
  file.choice(material.alpha_mode, {opaque, mask, blend});
  file.flags(material.double_sided);
}

void transfer(auto& file, Is<frame::Section> auto& section) {
  file.u32(section.first_index, section.index_count);
  file.shared_in_place(section.material);
}

void transfer(auto& file, Is<frame::Model> auto& model) {
  file.list(model.vertices);
  file.list(model.indices, [&](auto& index) { file.u32(index); });
  file.list(model.outline);
  file.f32(model.low, model.high);
  if (file.version() < 3) return;
  file.list(model.uvs, [&](auto& uv) { file.f32(uv.x, uv.y); });
  file.list(model.colors, [&](auto& color) { file.f32(color); });
  file.list(model.sections);
}

void transfer(auto& file, Is<frame::Material> auto& material) {
  using enum frame::Material;
  file.choice(material, {plastic, wood, concrete, brick, metal, rubber, grenade, glass, grid});
}

void transfer(auto& file, Is<frame::Look> auto& look) {
  transfer(file, look.material);
  file.optional(look.color, [&](auto& color) { file.f32(color); });
  transfer(file, look.pattern);
  file.flags(look.trail);
  if (file.version() >= 3) file.f32(look.brick_size.x, look.brick_size.y);
}

void transfer(auto& file, Is<frame::BondLine> auto& bond) {
  file.f32(bond.from, bond.to, bond.stress);
}

void transfer(auto& file, Is<frame::BodyInfo> auto& info) {
  using enum frame::BodyType;
  file.text(info.name, info.source);
  file.choice(info.type, {dynamic, fixed, kinematic});
  file.shared(info.model);
  transfer(file, info.look);
  file.f32(info.mass, info.inertia, info.center_of_mass, info.margin, info.outset,
           info.swept_radius);
  file.flags(info.splinter, info.explosive, info.breakable, info.sticky, info.held);
  if (file.version() < 3) return;
  file.u32(info.pieces);
  file.f32(info.stress);
  file.list(info.bonds);
}

void transfer(auto& file, Is<frame::History> auto& history) {
  file.f32(history.rest_time, history.first_hit_time, history.first_hit_point,
           history.first_hit_speed);
  file.u32(history.bounces);
}

void transfer(auto& file, Is<frame::Body> auto& body) {
  file.u32(body.id);
  file.shared(body.info);
  transfer(file, body.pose);
  file.f32(body.velocity, body.angular_velocity, body.low, body.high, body.kinetic_energy,
           body.potential_energy, body.turn_rate, body.overlap);
  file.flags(body.asleep, body.tunnelled, body.embedded);
  if (file.version() >= 3) transfer(file, body.history);
}

void transfer(auto& file, Is<frame::Joint> auto& joint) {
  using enum frame::JointType;
  file.text(joint.name);
  file.choice(joint.type, {fixed, point, hinge, slider, cone_twist, six_dof});
  file.u32(joint.a, joint.b);
  transfer(file, joint.frame_a);
  transfer(file, joint.frame_b);
  file.f32(joint.linear_low, joint.linear_high, joint.angular_low, joint.angular_high,
           joint.coordinate, joint.force, joint.torque, joint.load);
  file.flags(joint.broken);
}

void transfer(auto& file, Is<frame::ProjectileInfo> auto& info) {
  file.text(info.name, info.label);
  file.f32(info.color, info.radius);
  file.optional(info.target, [&](auto& target) { file.f32(target); });
}

void transfer(auto& file, Is<frame::Projectile> auto& projectile) {
  using enum frame::ProjectileState;
  file.u32(projectile.id);
  file.shared(projectile.info);
  file.f64(projectile.position, projectile.velocity);
  file.choice(projectile.state, {flying, hit, dropped});
}

void transfer(auto& file, Is<frame::Contact> auto& contact) {
  file.u32(contact.a, contact.b);
  file.f32(contact.point, contact.normal, contact.depth, contact.force);
}

void transfer(auto& file, Is<frame::Impact> auto& impact) {
  file.f64(impact.time);
  file.u32(impact.a, impact.b);
  transfer(file, impact.material_a);
  transfer(file, impact.material_b);
  file.f32(impact.point, impact.normal, impact.closing_speed, impact.parting_speed,
           impact.sliding_speed, impact.impulse);
}

void transfer(auto& file, Is<frame::Ray> auto& ray) {
  file.text(ray.name);
  file.f32(ray.from, ray.to);
  file.u32(ray.body);
}

void transfer(auto& file, Is<frame::Visit> auto& visit) {
  file.text(visit.name);
  file.f64(visit.entry_time);
  file.flags(visit.inside, visit.passed);
}

void transfer(auto& file, Is<frame::Region> auto& region) {
  file.text(region.name);
  transfer(file, region.pose);
  file.f32(region.half_size);
  file.flags(region.round);
  file.list(region.visits);
}

void transfer(auto& file, Is<frame::Breakable> auto& breakable) {
  file.text(breakable.name);
  file.f32(breakable.standing);
}

void transfer(auto& file, Is<frame::Blast> auto& blast) {
  file.f64(blast.time);
  file.f32(blast.position, blast.radius);
  file.u32(blast.seed);
}

void transfer(auto& file, Is<frame::Event> auto& event) {
  using enum frame::EventType;
  file.f64(event.time);
  file.choice(event.type, {hit, stick, snap, explode, shatter, fracture});
  file.text(event.a, event.b, event.joint);
  file.f64(event.point, event.normal);
}

void transfer(auto& file, Is<frame::Metrics> auto& metrics) {
  file.f64(metrics.kinetic_energy, metrics.potential_energy, metrics.momentum,
           metrics.angular_momentum, metrics.deepest_overlap, metrics.top_speed);
  file.u32(metrics.dynamic_bodies, metrics.awake, metrics.contacts, metrics.tunnelled,
           metrics.embedded, metrics.splinters, metrics.stuck_splinters, metrics.links);
  if (file.version() >= 2) file.u32(metrics.over_budget);
}

void transfer(auto& file, Is<frame::Timing> auto& timing) {
  file.f32(timing.total, timing.broadphase, timing.narrowphase, timing.solver, timing.continuous,
           timing.behaviours);
}

inline void transfer_own(Encoder& file, const frame::Bodies& bodies) {
  file.list(bodies.own());
}

inline void transfer_own(Decoder& file, frame::Bodies& bodies) {
  file.list(bodies.edit());
}

/// The step, the time and the events are in the index. For what frames share, see SharingEntry.
void transfer(auto& file, Is<frame::Frame> auto& frame) {
  file.f32(frame.gravity);
  transfer_own(file, frame.bodies);
  file.list(frame.joints);
  file.list(frame.projectiles);
  file.list(frame.contacts);
  if (file.version() >= 3) file.list(frame.impacts);
  file.list(frame.rays);
  if (file.version() >= 3) {
    file.list(frame.regions);
    file.list(frame.breakables);
  }
  file.list(frame.blasts);
  transfer(file, frame.metrics);
  transfer(file, frame.timing);
}

void transfer(auto& file, Is<sim::SetParameter> auto& command) {
  file.text(command.key, command.value);
}

void transfer(auto& file, Is<sim::SetStepLength> auto& command) {
  file.f64(command.seconds);
}

void transfer(auto& file, Is<sim::Throw> auto& command) {
  file.text(command.body);
  file.f64(command.position, command.velocity);
}

void transfer(auto& file, Is<sim::Push> auto& command) {
  file.text(command.body);
  file.f64(command.point, command.impulse);
}

void transfer(auto& file, Is<sim::Grab> auto& command) {
  file.text(command.body);
  file.f64(command.local_point);
}

void transfer(auto& file, Is<sim::Drag> auto& command) {
  file.f64(command.target);
}

void transfer(auto& /*file*/, Is<sim::Release> auto& /*command*/) {}

void transfer(auto& file, Is<sim::Fire> auto& command) {
  file.text(command.projectile);
}

void transfer(auto& file, Is<sim::Shoot> auto& command) {
  file.text(command.projectile);
  file.f64(command.origin, command.direction);
}

void transfer(auto& file, Is<sim::ShootBullet> auto& command) {
  file.f64(command.origin, command.velocity, command.mass);
}

void transfer(auto& file, Is<sim::Explode> auto& command) {
  file.f64(command.position, command.charge);
}

void transfer(auto& file, Is<sim::Hammer> auto& command) {
  file.text(command.body);
  file.f64(command.point, command.velocity, command.mass);
}

void transfer(auto& file, Is<sim::Detonate> auto& command) {
  file.text(command.body);
}

void transfer(auto& file, Is<sim::Shatter> auto& command) {
  file.text(command.body);
}

void transfer(auto& /*file*/, Is<sim::MoveNow> auto& /*command*/) {}

void transfer(auto& file, Is<sim::Remove> auto& command) {
  file.text(command.body);
}

void transfer(auto& file, Is<sim::TimedCommand> auto& timed) {
  using namespace sim;
  file.u64(timed.step);
  file.f64(timed.time);
  file.template one_of<SetParameter, SetStepLength, Throw, Push, Grab, Drag, Release, Fire, Shoot,
                       Detonate, Shatter, Remove, MoveNow, ShootBullet, Explode, Hammer>(
      timed.command);
}

void transfer(auto& file, Is<CameraSample> auto& sample) {
  file.f64(sample.time);
  file.f32(sample.eye, sample.target, sample.fov);
}

/// The art of one of the scene's shapes, which its text cannot hold.
struct ShapeArt {
  std::size_t shape = 0;  ///< Counting each body's shape and then its parts'.
  frame::Model model;
};

void transfer(auto& file, Is<ShapeArt> auto& art) {
  file.u32(art.shape);
  transfer(file, art.model);
}

/// The first block.
struct Head {
  std::string written_by;
  std::string scene_name;
  std::string scene_text;
  std::vector<ShapeArt> art;
};

void transfer(auto& file, Is<Head> auto& head) {
  file.text(head.written_by, head.scene_name, head.scene_text);
  if (file.version() >= 3) file.list(head.art);
}

struct FrameEntry {
  std::int64_t step = 0;
  double time = 0;
  std::size_t size = 0;    ///< Of its record in the block of frames.
  std::size_t events = 0;  ///< How many of the next events are its own.
};

void transfer(auto& file, Is<FrameEntry> auto& entry) {
  file.u64(entry.step);
  file.f64(entry.time);
  file.u32(entry.size, entry.events);
}

/// The sizes of two lists that precede a frame's record: its backdrop's bodies, and its resting
/// contacts. With 0, or with no entry, a list is left out and is that of the frame before; at the
/// start of a block it is empty.
struct SharingEntry {
  std::int64_t step = 0;
  std::size_t backdrop_size = 0;
  std::size_t resting_size = 0;
};

void transfer(auto& file, Is<SharingEntry> auto& entry) {
  file.u64(entry.step);
  file.u32(entry.backdrop_size, entry.resting_size);
}

/// What precedes each block of frames. Opening a replay reads these and leaves the frames packed.
struct Index {
  std::vector<FrameEntry> frames;
  std::vector<std::uint64_t> hashes;
  std::vector<frame::Event> events;
  std::vector<SharingEntry> sharing;
};

void transfer(auto& file, Is<Index> auto& index) {
  file.template shelf<frame::Model>();
  file.template shelf<frame::BodyInfo>();
  file.template shelf<frame::ProjectileInfo>();
  file.list(index.frames);
  file.list(index.hashes, [&](auto& hash) { file.u64(hash); });
  file.list(index.events);
  if (file.version() >= 2) file.last_list(index.sharing);
}

/// The last block.
struct Tail {
  std::vector<sim::TimedCommand> commands;
  std::vector<CameraSample> camera;
  std::uint64_t final_hash = 0;
};

void transfer(auto& file, Is<Tail> auto& tail) {
  file.list(tail.commands);
  file.list(tail.camera);
  file.u64(tail.final_hash);
}

}  // namespace impactlab::replay::replay_format
