// Two bodies are embedded if they stay deep in each other, or if the game puts one far into
// another.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "impactlab/debugger/checks/check.hpp"

namespace impactlab::debugger {
namespace {

constexpr float shallowest = 0.01F;  // m
constexpr float always_deep = 0.1F;  // m
constexpr float deep_share = 0.2F;   // of the thinner dynamic body
constexpr float buried_share = 0.6F;
constexpr double lasting_time = 0.5;  // s
constexpr double lapse = 0.2;         // s, for which a contact may flicker

class OverlapCheck final : public Check {
 public:
  void observe(const Moment& moment, Ledger& ledger) override {
    if (moment.has_changes()) {
      resting_.clear();
      std::ranges::copy_if(moment.state().resting_contacts, std::back_inserter(resting_),
                           [](const auto& contact) { return contact.distance < -shallowest; });
    }
    for (const capture::Contact& contact : moment.state().contacts) {
      if (contact.distance < -shallowest) note(moment, contact, ledger);
    }
    for (const capture::Contact& contact : resting_) note(moment, contact, ledger);
    std::erase_if(overlaps_, [&](const auto& entry) {
      const Overlap& overlap = entry.second;
      if (overlap.last >= moment.earlier_time() - lapse) return false;
      for (const std::size_t spell : overlap.spells)
        ledger.findings.spells[spell].until = overlap.last;
      return true;
    });
  }

 private:
  struct Overlap {
    double since = 0;
    double last = 0;
    bool was_placed = false;
    int steps = 0;
    int points = 0;                   ///< Summed over those steps.
    std::vector<std::size_t> spells;  ///< Empty until it is reported.
  };

  void note(const Moment& moment, const capture::Contact& contact, Ledger& ledger) {
    const Watch* a = moment.find(contact.a);
    const Watch* b = moment.find(contact.b);
    if (a == nullptr || b == nullptr || !is_sound(contact) || !a->is_solid() || !b->is_solid())
      return;
    if (!a->is_dynamic() || (b->is_dynamic() && b->figure->thickness < a->figure->thickness))
      std::swap(a, b);
    // These overlap by design.
    constexpr std::uint32_t yielding = Properties::character | Properties::soft;
    const bool may_be_waived = a->properties().has(Properties::material_callback) ||
                               b->properties().has(Properties::material_callback);
    const float depth = -contact.distance;
    const float thickness = a->figure->thickness;
    if (!a->is_dynamic() || a->properties().has(yielding) || b->properties().has(yielding) ||
        (may_be_waived && contact.impulse == 0) ||
        depth < std::min(always_deep, deep_share * thickness))
      return;

    const double placed_at = std::max(a->placed_at, b->placed_at);
    const bool is_placed = placed_at >= moment.earlier_time();
    Overlap& overlap =
        overlaps_.try_emplace(std::minmax(a->id, b->id), Overlap{moment.time(), 0, is_placed})
            .first->second;
    overlap.points += 1;
    if (std::exchange(overlap.last, moment.time()) != moment.time()) overlap.steps += 1;
    const double flown =
        glm::distance(a->now.velocity, b->now.velocity) * (moment.time() - moment.earlier_time());
    const bool is_buried = is_placed && moment.step().steps == 1 &&
                           depth - flown > std::max(buried_share * thickness, 5 * shallowest);
    if (!overlap.spells.empty() || (!is_buried && moment.time() < overlap.since + lasting_time))
      return;
    for (const Watch* watch : {a, b}) {
      if (watch->is_dynamic())
        overlap.spells.push_back(ledger.begin({watch->id, Fault::embedded, overlap.since}));
    }
    Finding finding{.kind = Fault::embedded,
                    .time = overlap.since,
                    .branch_at = overlap.since,
                    .point = to_glm(contact.point),
                    .ids = {a->id, b->id},
                    .message = fmt::format("'{}' {} {} deep in '{}'.", moment.name(a->id),
                                           is_buried ? "appears" : "stays", length_words(depth),
                                           moment.name(b->id))};
    explain(moment, *a, overlap, depth, finding);
    ledger.add(moment, std::move(finding));
  }

  /// Whether it has had about one deep point at a time, and nothing else is as deep in it.
  static bool is_on_one_point(const Moment& moment, const Finding& finding, const Overlap& overlap,
                              float depth) {
    const auto is_another = [&](const capture::Contact& contact) {
      const Id inner = finding.ids.front();
      return contact.distance < -depth / 2 && (contact.a == inner || contact.b == inner) &&
             std::minmax(contact.a, contact.b) != std::minmax(inner, finding.ids.back());
    };
    const capture::State& state = moment.state();
    return 2 * overlap.points < 3 * overlap.steps &&
           std::ranges::none_of(state.contacts, is_another) &&
           std::ranges::none_of(state.resting_contacts, is_another);
  }

  static void explain(const Moment& moment, const Watch& inner, const Overlap& overlap, float depth,
                      Finding& finding) {
    finding.cause = mass_ratio_words(moment, inner);
    finding.fix = "Use closer masses, more iterations, or impactlab::robust.";
    if (overlap.was_placed) {
      finding.cause = "They overlapped as soon as the game put them there.";
      finding.fix = "Test the place with contactTest first, or let the two ignore each other.";
    } else if (finding.cause.empty() && inner.has_moved &&
               is_on_one_point(moment, finding, overlap, depth)) {
      finding.cause =
          "It rocks on one contact point at a time, and sinks. Bullet finds one new point in a "
          "step, and drops the old ones of a body that slides or turns.";
      finding.fix =
          "Call setConvexConvexMultipointIterations or setPlaneConvexMultipointIterations on the "
          "collision configuration, or use shorter steps or impactlab::robust.";
    } else if (finding.cause.empty()) {
      finding.cause =
          "Something holds it there: a second contact, a joint, a kinematic body, or "
          "a force of the game's.";
      finding.fix = "Leave it a way out, or use impactlab::robust.";
    }
  }

  std::vector<capture::Contact> resting_;  ///< Those that are deep enough to matter.
  std::map<std::pair<Id, Id>, Overlap> overlaps_;
};

}  // namespace

std::unique_ptr<Check> make_overlap_check() {
  return std::make_unique<OverlapCheck>();
}

}  // namespace impactlab::debugger
