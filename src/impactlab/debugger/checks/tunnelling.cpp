// A body has tunnelled if its core enters a solid and leaves it by the far side, or crosses a mesh,
// by its own motion, and goes on until it is clear.
#include <BulletCollision/BroadphaseCollision/btDbvt.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "impactlab/debugger/checks/check.hpp"
#include "impactlab/sim/convert.hpp"

namespace impactlab::debugger {
namespace {

/// The most cosine between the faces by which it comes and goes. Any more is cutting a corner.
constexpr float far_side = -0.5F;
constexpr double lead_time = 0.3;  // s

btDbvtVolume volume_of(const glm::vec3& a, const glm::vec3& b) {
  return btDbvtVolume::FromMM(sim::to_bullet(glm::min(a, b)), sim::to_bullet(glm::max(a, b)));
}

/// The boxes that some bodies have swept in the last step.
class SweptBoxes {
 public:
  void put(const Watch& watch) {
    const Box now = watch.figure->bounds(watch.now.pose);
    const glm::vec3 back =
        watch.teleported ? glm::vec3(0) : watch.before.pose.position - watch.now.pose.position;
    btDbvtVolume volume =
        volume_of(glm::min(now.low, now.low + back), glm::max(now.high, now.high + back));
    btDbvtNode*& leaf = leaves_[watch.id];
    if (leaf != nullptr) {
      tree_.update(leaf, volume, watch.figure->thickness / 2);
      return;
    }
    leaf = tree_.insert(volume, nullptr);
    leaf->dataAsInt = static_cast<int>(watch.id);
  }

  template <class Predicate>
  void remove_if(const Predicate& is_gone) {
    std::erase_if(leaves_, [&](const auto& entry) {
      if (!is_gone(entry.first)) return false;
      tree_.remove(entry.second);
      return true;
    });
  }

  bool contains(Id id) const { return leaves_.contains(id); }

  void find(const btDbvtVolume& volume, std::vector<Id>& found) {
    struct Gather : btDbvt::ICollide {
      std::vector<Id>* ids = nullptr;
      using btDbvt::ICollide::Process;
      void Process(const btDbvtNode* leaf) override { ids->push_back(leaf->dataAsInt); }
    } gather;
    gather.ids = &found;
    tree_.collideTVNoStackAlloc(tree_.m_root, volume, stack_, gather);
  }

 private:
  btDbvt tree_;
  btNodeStack stack_;
  std::unordered_map<Id, btDbvtNode*> leaves_;
};

/// A core's way through an obstacle, in the obstacle's frame.
struct Passage {
  int depth = 0;       ///< How many of its pieces the core is in.
  glm::vec3 entry{0};  ///< The normals where it came in, and where it last left.
  glm::vec3 exit{0};
  glm::vec3 entry_point{0};
  glm::vec3 exit_point{0};
  double time = 0;  ///< When it last left.
  double branch_at = 0;
  float stride = 0;  ///< The most that it moved against the obstacle in one of Bullet's steps, m.
  float speed = 0;
  bool was_resisted = false;
  std::string pressure;  ///< What `mass_ratio_words` said as it went in.
};

bool should_collide(const Watch& a, const Watch& b) {
  const Properties& first = a.properties();
  const Properties& second = b.properties();
  return a.id != b.id && a.is_solid() && b.is_solid() && (first.group & second.mask) != 0 &&
         (second.group & first.mask) != 0 && std::ranges::count(a.body->ignored, b.id) == 0 &&
         std::ranges::count(b.body->ignored, a.id) == 0;
}

/// Whether a step's motion was the body's own, and straight enough to follow.
bool can_follow(const Watch& watch) {
  return !watch.teleported && (!watch.is_new || watch.has_moved);
}

class TunnellingCheck final : public Check {
 public:
  void observe(const Moment& moment, Ledger& ledger) override {
    update_boxes(moment);
    pairs_.clear();
    for (const Watch* watch : moment.stirring()) {
      if (watch->is_solid() && can_follow(*watch)) gather_pairs(moment, *watch);
    }
    std::ranges::sort(pairs_);
    for (const auto& [passer, obstacle] : pairs_)
      follow(moment, *moment.find(passer), *moment.find(obstacle));
    for (auto entry = passages_.begin(); entry != passages_.end();) {
      entry = is_over(moment, entry->first, entry->second, ledger) ? passages_.erase(entry)
                                                                   : std::next(entry);
    }
  }

 private:
  using Pair = std::pair<Id, Id>;  ///< The passer and the obstacle.

  void update_boxes(const Moment& moment) {
    if (moment.has_changes()) {
      for (const bool dynamic : {false, true}) {
        boxes(dynamic).remove_if([&](Id id) {
          const Watch* watch = moment.find(id);
          return watch == nullptr || watch->is_dynamic() != dynamic;
        });
      }
      for (const Watch& watch : moment.bodies()) {
        if (watch.is_reshaped || !boxes(watch.is_dynamic()).contains(watch.id))
          boxes(watch.is_dynamic()).put(watch);
      }
    }
    for (const Watch* watch : moment.stirring()) boxes(watch->is_dynamic()).put(*watch);
  }

  SweptBoxes& boxes(bool dynamic) { return dynamic ? dynamic_ : others_; }

  void gather_pairs(const Moment& moment, const Watch& watch) {
    found_.clear();
    if (!watch.is_dynamic()) {
      // It may sweep past a body that lies still.
      const Box before = watch.figure->bounds(watch.before.pose);
      const Box now = watch.figure->bounds(watch.now.pose);
      dynamic_.find(volume_of(glm::min(before.low, now.low), glm::max(before.high, now.high)),
                    found_);
      for (const Id id : found_) {
        if (!moment.find(id)->has_moved) pairs_.emplace_back(id, watch.id);
      }
      return;
    }
    const btDbvtVolume path = volume_of(watch.before.pose.to_world(watch.figure->core),
                                        watch.now.pose.to_world(watch.figure->core));
    others_.find(path, found_);
    if (watch.travel > watch.figure->thickness) dynamic_.find(path, found_);
    for (const Id id : found_) pairs_.emplace_back(watch.id, id);
  }

  void follow(const Moment& moment, const Watch& passer, const Watch& obstacle) {
    const float turn = glm::dot(obstacle.before.pose.orientation, obstacle.now.pose.orientation);
    if (!should_collide(passer, obstacle) || !can_follow(passer) || !can_follow(obstacle) ||
        std::abs(turn) < 0.9F)
      return;
    const glm::vec3 core = passer.figure->core;
    const glm::vec3 from = obstacle.before.pose.to_local(passer.before.pose.to_world(core));
    const glm::vec3 to = obstacle.now.pose.to_local(passer.now.pose.to_world(core));
    const Pair pair(passer.id, obstacle.id);
    for (const Crossing& crossing : obstacle.figure->crossings(from, to)) {
      const glm::vec3 point = glm::mix(from, to, crossing.fraction);
      const bool heads_in = glm::dot(crossing.normal, to - from) < 0;
      if (crossing.is_solid && !heads_in && !passages_.contains(pair)) continue;
      const glm::vec3 ahead = heads_in ? -crossing.normal : crossing.normal;
      const auto [entry, is_first] = passages_.try_emplace(pair);
      Passage& passage = entry->second;
      if (is_first) {
        passage.entry = -ahead;
        passage.entry_point = point;
        passage.branch_at = std::clamp(passer.free_before, moment.earlier_time() - lead_time,
                                       moment.earlier_time());
        passage.pressure = mass_ratio_words(moment, passer);
      }
      if (crossing.is_solid) passage.depth = std::max(0, passage.depth + (heads_in ? 1 : -1));
      passage.exit = ahead;
      passage.exit_point = point;
      passage.time = moment.time();
      const float stride =
          glm::distance(from, to) / static_cast<float>(std::max(moment.step().steps, 1U));
      const float speed = glm::distance(passer.before.velocity, obstacle.before.velocity);
      passage.speed = std::max({passage.speed, speed, stride / moment.step().step_length});
      passage.stride = passage.speed * moment.step().step_length;
    }
  }

  bool is_over(const Moment& moment, const Pair& pair, Passage& passage, Ledger& ledger) {
    const Watch* passer = moment.find(pair.first);
    const Watch* obstacle = moment.find(pair.second);
    if (passer == nullptr || obstacle == nullptr || passer->teleported || obstacle->teleported ||
        !should_collide(*passer, *obstacle))
      return true;
    if (!passer->has_moved && !obstacle->has_moved) return false;
    passage.was_resisted =
        passage.was_resisted ||
        std::ranges::any_of(moment.state().contacts, [&](const capture::Contact& contact) {
          return contact.impulse > 0 &&
                 std::minmax(contact.a, contact.b) == std::minmax(pair.first, pair.second);
        });
    if (passage.depth > 0) return false;
    if (glm::dot(passage.entry, passage.exit) > far_side) return true;
    const glm::vec3 core =
        obstacle->now.pose.to_local(passer->now.pose.to_world(passer->figure->core));
    const float beyond = glm::dot(core - passage.exit_point, passage.exit);
    const float thickness = passer->figure->thickness;
    // It may also have gone back round the obstacle's edge.
    if (beyond < 0.45F * thickness) return beyond < -thickness;
    // What is slow and meets no resistance is let through by a callback of the game's.
    if (!passage.was_resisted && passage.stride < thickness) return true;
    ledger.add(moment, describe(moment, *passer, *obstacle, passage));
    if (tunnelled_.insert(passer->id).second)
      ledger.begin({passer->id, Fault::tunnelling, passage.time});
    return true;
  }

  static Finding describe(const Moment& moment, const Watch& passer, const Watch& obstacle,
                          const Passage& passage) {
    const float wall = std::abs(glm::dot(passage.exit_point - passage.entry_point, passage.entry));
    const float thickness = passer.figure->thickness;
    Finding finding{
        .kind = Fault::tunnelling,
        .time = passage.time,
        .branch_at = std::max(0.0, passage.branch_at),
        .point = obstacle.now.pose.to_world(passage.entry_point),
        .ids = {passer.id, obstacle.id},
        .message = fmt::format("'{}' passed through '{}' at {} m/s.", moment.name(passer.id),
                               moment.name(obstacle.id), number_words(passage.speed))};
    if (passage.stride < thickness / 2) {
      finding.cause =
          !passage.pressure.empty()
              ? passage.pressure
              : "Its steps were short enough to be stopped, so something pushed it through: a "
                "kinematic body, a joint, or the game, by a force or by setting its transform.";
      finding.fix = "Make the obstacle thicker or the push weaker, or use impactlab::robust.";
      return finding;
    }
    const Properties& properties = passer.properties();
    finding.cause = fmt::format(
        "It moved {} in a step, and is {} thick, against {}. {}", length_words(passage.stride),
        length_words(thickness),
        wall > 1e-4F ? "a wall of " + length_words(wall) : "a surface with no thickness",
        !(properties.ccd_threshold > 0) ? "It has no continuous collision."
        : properties.ccd_threshold > passage.stride
            ? "Its continuous collision begins only at " + length_words(properties.ccd_threshold) +
                  " a step."
            : "Bullet's swept sphere did not stop it.");
    finding.fix = properties.ccd_threshold > 0 && properties.ccd_threshold <= passage.stride
                      ? "Use impactlab::robust, or shorter steps."
                      : fmt::format(
                            "Use impactlab::robust; or setCcdMotionThreshold({:.2g}) and "
                            "setCcdSweptSphereRadius({:.2g}), in metres.",
                            thickness / 2, 0.4F * thickness);
    return finding;
  }

  SweptBoxes dynamic_;
  SweptBoxes others_;
  std::vector<Id> found_;
  std::vector<Pair> pairs_;
  std::map<Pair, Passage> passages_;
  std::set<Id> tunnelled_;
};

}  // namespace

std::unique_ptr<Check> make_tunnelling_check() {
  return std::make_unique<TunnellingCheck>();
}

}  // namespace impactlab::debugger
