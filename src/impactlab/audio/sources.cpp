#include "impactlab/audio/sources.hpp"

#include <bit>

namespace impactlab::audio {
namespace {

/// Of those that come together only the loudest can be told apart.
constexpr std::size_t most_knocks = 24;
constexpr std::size_t most_events = 64;
constexpr float slowest_slip = 0.05F;  // m/s
constexpr float rolling_share = 0.01F;
/// More load than this on each kilogram (N) is a blow, and is heard as one.
constexpr float steadiest_load = 30;

std::uint64_t seed_of(double time, const glm::vec3& point) {
  return std::bit_cast<std::uint64_t>(time) +
         std::bit_cast<std::uint32_t>(point.x + point.y + point.z);
}

/// Null if there are no items.
template <class Item>
const Item* nearest(const std::vector<Item>& items, const glm::vec3& point) {
  const auto found = std::ranges::min_element(
      items, {}, [&](const Item& item) { return glm::distance(glm::vec3(item.position), point); });
  return found != items.end() ? &*found : nullptr;
}

glm::vec3 velocity_at(const frame::Body& body, const glm::vec3& point) {
  return body.velocity + glm::cross(body.angular_velocity, point - body.center_of_mass());
}

/// How much of a bonded body a fracture went through: all, if half of it came away.
float broken_share(const frame::Body* before, const frame::Body* after) {
  if (before == nullptr || after == nullptr || !(before->info->mass > 0)) return 1;
  return std::clamp(2 * (1 - after->info->mass / before->info->mass), 0.01F, 1.0F);
}

/// A capture of a game that blew up may hold any number.
bool is_finite(const Sound& sound) {
  return std::isfinite(sound.energy + sound.speed + glm::length(sound.position) + sound.a.pitch() +
                       sound.b.pitch() + sound.a.mass + sound.b.mass);
}

}  // namespace

Sound Sources::knock_of(const frame::Frame& frame, const frame::Impact& impact) const {
  const auto resonator = [&](frame::BodyId id, frame::Material material) {
    const frame::Body* body = frame.find(id);
    if (body == nullptr) body = bodies_.find(id);
    return body != nullptr ? resonator_of(*body->info) : Resonator{material};
  };
  return {.time = impact.time,
          .position = impact.point,
          .energy = impact.energy(),
          .speed = impact.closing_speed,
          .a = resonator(impact.a, impact.material_a),
          .b = resonator(impact.b, impact.material_b)};
}

Resonator Sources::named(const frame::Frame& frame, const std::string& name) const {
  const frame::Body* body = bodies_.find(name);
  if (body == nullptr) body = frame.find(name);
  return body != nullptr ? resonator_of(*body->info)
                         : Resonator{frame::Material::concrete, 1, 1, 0};
}

Sound Sources::sound_of(const frame::Frame& frame, const frame::Event& event) const {
  Sound sound{.time = event.time, .position = event.point};
  if (event.type == frame::EventType::explode) {
    const frame::Blast* blast = nearest(frame.blasts, sound.position);
    sound.kind = Sound::Kind::blast;
    // A hand grenade's 200 kJ push things about 4 m away.
    sound.energy = 2e5F * std::pow((blast != nullptr ? blast->radius : 4) / 4, 3.0F);
  } else if (event.type == frame::EventType::hit) {
    const frame::Projectile* round = nearest(projectiles_, sound.position);
    sound.a = {frame::Material::brick, 0.02F, 0.02F, 0.02F};  // hard, with no note of its own
    sound.b = named(frame, event.b);
    sound.speed = round != nullptr ? static_cast<float>(glm::length(round->velocity)) : 100;
    sound.energy = std::clamp(sound.a.mass * sound.speed * sound.speed / 2, 0.5F, 500.0F);
  } else if (event.type == frame::EventType::stick) {
    sound.a = named(frame, event.a);
    sound.b = {frame::Material::rubber, 0.1F, 0.1F, 0};
    sound.energy = 0.3F;
  } else if (event.type == frame::EventType::snap) {
    const bool is_glue = event.joint.empty();
    sound.kind = Sound::Kind::crack;
    sound.a = {is_glue ? frame::Material::rubber : frame::Material::metal, 0.2F, 0.01F, 0.2F};
    sound.energy = is_glue ? 0.5F : 30;
  } else {
    sound.kind = Sound::Kind::crack;
    sound.a = named(frame, event.a);
    if (event.type == frame::EventType::fracture)
      sound.a.length *= std::sqrt(broken_share(bodies_.find(event.a), frame.find(event.a)));
    // The work of fracture goes with the area of the new faces.
    sound.energy = std::min(3000 * sound.a.length * std::max(sound.a.thickness, 0.02F), 3000.0F);
  }
  return sound;
}

std::vector<Sound> Sources::sounds(const frame::Frame& frame,
                                   std::span<const frame::Impact> impacts,
                                   std::span<const frame::Event> events) {
  std::vector<frame::Impact> hardest(impacts.begin(), impacts.end());
  std::erase_if(hardest, [](const frame::Impact& impact) { return !(impact.energy() > 0); });
  std::ranges::stable_sort(hardest, std::greater{}, &frame::Impact::energy);
  hardest.resize(std::min(hardest.size(), most_knocks));

  std::vector<Sound> sounds;
  sounds.reserve(hardest.size() + std::min(events.size(), most_events));
  for (const frame::Impact& impact : hardest) sounds.push_back(knock_of(frame, impact));
  for (const frame::Event& event : events) {
    if (sounds.size() < hardest.size() + most_events || event.type == frame::EventType::explode)
      sounds.push_back(sound_of(frame, event));
  }
  std::erase_if(sounds, [](const Sound& sound) { return !is_finite(sound); });
  for (Sound& sound : sounds) sound.seed = seed_of(sound.time, sound.position);
  bodies_ = frame.bodies;
  projectiles_ = frame.projectiles;
  return sounds;
}

std::vector<Rubbing> rubbing_in(const frame::Frame& frame) {
  std::vector<Rubbing> all;
  for (const frame::Contact& contact : frame.contacts) {
    if (!(contact.force > 0)) continue;
    const frame::Body* a = frame.find(contact.a);
    const frame::Body* b = frame.find(contact.b);
    if (a == nullptr || b == nullptr) continue;
    const auto across = [&](const glm::vec3& velocity) {
      return glm::length(glm::cross(velocity, contact.normal));
    };
    float slip = across(velocity_at(*a, contact.point) - velocity_at(*b, contact.point));
    if (slip < slowest_slip) slip = 0;
    const float speed = std::max(across(a->velocity - b->velocity), slip);
    const float load = std::min(contact.force, steadiest_load * (a->info->mass + b->info->mass));
    const float power = load * (slip + rolling_share * speed);
    if (speed < slowest_slip || !(power > 0) || !std::isfinite(power + glm::length(contact.point)))
      continue;
    for (const frame::Material material : {a->info->look.material, b->info->look.material}) {
      auto sum = std::ranges::find(all, material, &Rubbing::material);
      if (sum == all.end()) sum = all.insert(sum, Rubbing{material});
      sum->power += power;
      const float share = power / sum->power;
      sum->position = glm::mix(sum->position, contact.point, share);
      sum->speed = glm::mix(sum->speed, speed, share);
      sum->slip = glm::mix(sum->slip, load * slip / power, share);
    }
  }
  return all;
}

}  // namespace impactlab::audio
