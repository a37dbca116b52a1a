#include "impactlab/render/aftermath.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

#include "impactlab/geometry/random.hpp"
#include "impactlab/render/cracks.hpp"
#include "impactlab/render/flash.hpp"
#include "impactlab/render/palette.hpp"

namespace impactlab::render {
namespace {

using frame::Material;

constexpr std::size_t most_bursts = 6000;
constexpr std::size_t most_marks = 2000;
constexpr std::size_t most_scorched = 24;  // bodies, by one blast
constexpr double impacts_a_second = 45;
constexpr double most_allowance = 12;
constexpr float least_dusty_energy = 1.2F;  // J
constexpr float least_dusty_speed = 1.3F;   // m/s
constexpr float least_sparking_speed = 4;   // m/s
constexpr double walls_keep_for = 0.25;     // s
constexpr float narrowest_floor = 40;       // m

/// How much dust a substance gives.
float dustiness(Material material) {
  if (material == Material::concrete || material == Material::brick) return 1;
  if (material == Material::grid) return 0.6F;
  return material == Material::wood || material == Material::glass ? 0.5F : 0.2F;
}

bool is_steel(Material material) {
  return material == Material::metal || material == Material::grenade;
}

bool is_hard(Material material) {
  return is_steel(material) || dustiness(material) > 0.55F;
}

std::uint64_t seed_at(double time, const glm::vec3& point) {
  std::uint64_t seed = std::bit_cast<std::uint32_t>(static_cast<float>(time));
  for (int axis = 0; axis < 3; ++axis)
    seed = geometry::Random(seed).next() ^ std::bit_cast<std::uint32_t>(point[axis]);
  return seed;
}

Site site_of(const frame::Frame& frame) {
  Site site;
  for (const frame::Body& body : frame.bodies) {
    const frame::BodyInfo& info = *body.info;
    if (info.model == nullptr) continue;
    const Bounds bounds = Bounds::of(*info.model, body.pose);
    const bool is_floor = info.type == frame::BodyType::fixed && info.model->indices.size() <= 36 &&
                          std::abs((body.pose.orientation * glm::vec3(0, 1, 0)).y) > 0.99999F &&
                          std::min({-bounds.low.x, -bounds.low.z, bounds.high.x, bounds.high.z}) >=
                              narrowest_floor / 2;
    if (is_floor && !site.floor_level) {
      site.floor_level = bounds.high.y;
      site.bare_floor = info.look.material == Material::concrete && !info.look.color;
    } else {
      site.extent =
          std::max({site.extent, -bounds.low.x, -bounds.low.z, bounds.high.x, bounds.high.z});
    }
  }
  return site;
}

}  // namespace

std::string_view Aftermath::owner_of(const frame::BodyInfo& info) const {
  const std::string_view name = info.name;
  return !info.splinter || wholes_.contains(name) ? name : name.substr(0, name.rfind('/'));
}

void Aftermath::add(const frame::Frame& frame) {
  if (!time_) {
    site_ = site_of(frame);
    for (const frame::Body& body : frame.bodies) {
      if (body.info->breakable && !body.info->splinter) wholes_.insert(body.info->name);
    }
  } else {
    allowance_ = std::min(most_allowance, allowance_ + (frame.time - *time_) * impacts_a_second);
    add_cracks(frame);
  }
  // A command can set off a blast between two steps, at the time of the frame before.
  for (const frame::Blast& blast : frame.blasts) {
    const auto is_it = [&](const auto& burst) {
      return burst->kind == Burst::Kind::blast && burst->time == blast.time &&
             burst->seed == blast.seed;
    };
    if (time_ && (blast.time < *time_ || std::any_of(bursts_.rbegin(), bursts_.rend(), is_it)))
      continue;
    add_blast(frame, blast);
  }
  for (const frame::Event& event : frame.events) {
    if (event.type == frame::EventType::hit) add_shot(frame, event);
  }
  add_impacts(frame);
  time_ = frame.time;
  if (!frame.bodies.empty()) next_id_ = std::max(next_id_, frame.bodies.back().id + 1);
}

void Aftermath::keep(const frame::Frame& frame, Burst burst) {
  const bool changes_walls = burst.kind == Burst::Kind::blast || burst.kind == Burst::Kind::crack;
  if (!walls_ || frame.time > walls_time_ + (changes_walls ? 0 : walls_keep_for)) {
    std::vector<Wall> walls = walls_of(frame);
    if (!walls_ || walls != *walls_)
      walls_ = std::make_shared<const std::vector<Wall>>(std::move(walls));
    walls_time_ = frame.time;
  }
  burst.walls = walls_;
  burst.gravity = frame.gravity;
  if (burst.kind != Burst::Kind::blast) burst.seed = seed_at(burst.time, burst.position);
  bursts_.push_back(std::make_shared<const Burst>(std::move(burst)));
  if (bursts_.size() > most_bursts) bursts_.pop_front();
}

void Aftermath::keep(const frame::Body& body, const frame::Pose& pose, Mark mark) {
  const frame::Pose& pattern = body.info->look.pattern;
  geometry::Random random(seed_at(mark.time, mark.centre));
  mark.chance = {random.uniform(), random.uniform()};
  mark.owner = owner_of(*body.info);
  mark.centre = pattern.to_world(pose.to_local(mark.centre));
  mark.normal = pattern.orientation * (glm::conjugate(pose.orientation) * mark.normal);
  marks_.push_back(std::make_shared<const Mark>(std::move(mark)));
  if (marks_.size() > most_marks) marks_.pop_front();
}

void Aftermath::add_blast(const frame::Frame& frame, const frame::Blast& blast) {
  const float size = fireball_radius(blast);
  keep(frame, {.time = blast.time, .position = blast.position, .size = size, .seed = blast.seed});

  const float reach = 1.5F * size;
  const Enclosure enclosure(*walls_, blast.position, reach);
  // The nearest part of each body stands for it, and tells whether a wall shields it.
  std::vector<std::pair<float, const frame::Body*>> exposed;
  for (const frame::Body& body : frame.bodies) {
    const frame::Model* model = body.info->model.get();
    if (model == nullptr) continue;
    const glm::vec3 nearest =
        body.pose.to_world(glm::clamp(body.pose.to_local(blast.position), model->low, model->high));
    const float distance = glm::distance(nearest, blast.position);
    if (distance < reach &&
        !enclosure.cast(blast.position, glm::mix(blast.position, nearest, 0.95F)))
      exposed.emplace_back(distance, &body);
  }
  std::ranges::stable_sort(exposed, {}, [](const auto& entry) { return entry.first; });
  std::set<std::string_view> owners;
  for (const auto& [distance, body] : exposed) {
    if (owners.size() == most_scorched) break;
    if (owners.insert(owner_of(*body->info)).second)
      keep(*body, body->pose,
           {.time = blast.time, .centre = blast.position, .radius = reach, .walls = walls_});
  }
}

void Aftermath::add_shot(const frame::Frame& frame, const frame::Event& hit) {
  const frame::Body* body = frame.find(hit.b);
  // If the hit broke it, one of its pieces stands for it.
  for (const frame::Body& piece : frame.bodies.own()) {
    if (body == nullptr && owner_of(*piece.info) == hit.b) body = &piece;
  }
  if (body == nullptr || body->info->model == nullptr) return;
  const auto round = std::find_if(frame.projectiles.rbegin(), frame.projectiles.rend(),
                                  [&](const auto& other) { return other.info->name == hit.a; });
  const float calibre = round == frame.projectiles.rend() ? 0.015F : round->info->radius;
  const float radius = std::clamp(3.5F * calibre, 0.045F, 0.16F);
  const Material material = body->info->look.material;
  keep(frame, {.kind = Burst::Kind::shot,
               .time = hit.time,
               .position = hit.point,
               .normal = hit.normal,
               .size = 0.12F + 1.5F * radius,
               .material = material,
               .color = color_of(*body),
               .sparks = is_steel(material)});

  // Where the body was when it was hit; it may have moved since by what the hit gave it.
  frame::Pose pose = body->pose;
  pose.position -= body->velocity * static_cast<float>(frame.time - hit.time);
  const bool glass = material == Material::glass;
  keep(*body, pose,
       {.kind = glass ? Mark::Kind::cracks : Mark::Kind::hole,
        .time = hit.time,
        .centre = hit.point,
        .normal = hit.normal,
        .radius = glass ? 3 * radius : radius});
}

void Aftermath::add_cracks(const frame::Frame& frame) {
  std::vector<const frame::Body*> pieces;
  for (auto i = frame.bodies.size(); i > 0 && frame.bodies[i - 1].id >= next_id_; --i) {
    const frame::Body& body = frame.bodies[i - 1];
    if (body.info->splinter && body.info->model != nullptr) pieces.push_back(&body);
    if (!body.info->splinter && body.info->breakable) wholes_.insert(body.info->name);
  }
  const auto is_bonded = [](const frame::Body* piece) { return piece->info->pieces > 0; };
  const auto parts = std::ranges::stable_partition(pieces, std::not_fn(is_bonded));
  for (Burst& burst : bursts_of_splinters({pieces.begin(), parts.begin()}, frame.time))
    keep(frame, std::move(burst));
  for (Burst& burst : bursts_of_parts(parts, frame.time)) keep(frame, std::move(burst));
}

void Aftermath::add_impacts(const frame::Frame& frame) {
  std::vector<const frame::Impact*> strong;
  for (const frame::Impact& impact : frame.impacts) {
    if (impact.closing_speed > least_dusty_speed && impact.energy() > least_dusty_energy)
      strong.push_back(&impact);
  }
  std::ranges::stable_sort(strong, {}, [](const auto* impact) { return -impact->energy(); });
  for (const frame::Impact* impact : strong) {
    if (allowance_ < 1) break;
    const bool a_gives = dustiness(impact->material_a) > dustiness(impact->material_b);
    const Material material = a_gives ? impact->material_a : impact->material_b;
    const bool sparks =
        (is_steel(impact->material_a) || is_steel(impact->material_b)) &&
        is_hard(impact->material_a) && is_hard(impact->material_b) &&
        std::hypot(impact->closing_speed, impact->sliding_speed) > least_sparking_speed;
    if (!sparks && dustiness(material) < 0.3F) continue;
    allowance_ -= 1;
    const frame::Body* giver = frame.find(a_gives ? impact->a : impact->b);
    const frame::Body* striker = frame.find(a_gives ? impact->b : impact->a);
    keep(frame, {.kind = Burst::Kind::impact,
                 .time = impact->time,
                 .position = impact->point,
                 .normal = a_gives ? -impact->normal : impact->normal,
                 .velocity = striker != nullptr ? striker->velocity : glm::vec3(0),
                 .size = std::min(0.085F * std::cbrt(impact->energy() * dustiness(material)), 1.4F),
                 .material = material,
                 .color = giver != nullptr ? color_of(*giver) : glm::vec3(0.55F),
                 .sparks = sparks});
  }
}

}  // namespace impactlab::render
