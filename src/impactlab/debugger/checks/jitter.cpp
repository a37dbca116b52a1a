// A body jitters if it keeps turning back, many times a second, and gets nowhere.
#include <fmt/core.h>

#include <algorithm>

#include "impactlab/debugger/checks/check.hpp"

namespace impactlab::debugger {
namespace {

constexpr double window = 1;  // s
constexpr int least_reversals = 10;
/// Whatever falls and bounces to rest shakes for a moment too.
constexpr int least_windows = 2;
constexpr float least_pace = 0.03F;  // m/s
constexpr float most_headway = 0.2F;
/// A shake shows if it is this share of the body's length, or of a metre.
constexpr float least_shake = 0.002F;
/// A body that rattles as it slides or rolls this share of its length in a window is on its way.
constexpr float most_drift = 0.5F;
constexpr double calm_time = 5;  // s, before a body's jitter counts anew

/// The steps of a body's position, or of a point on its rim.
struct Zigzag {
  glm::vec3 last{0};
  glm::vec3 sum{0};
  float path = 0;
  int reversals = 0;

  void add(const glm::vec3& way) {
    if (glm::dot(way, last) < 0) ++reversals;
    last = way;
    sum += way;
    path += glm::length(way);
  }
  bool shakes(float length) const {
    return reversals >= least_reversals &&
           path > least_shake * std::min(length, 1.0F) * static_cast<float>(reversals) &&
           path > least_pace * window && glm::length(sum) < most_headway * path;
  }
};

struct Tremor {
  double since = 0;
  Zigzag moving;
  Zigzag turning;
  int windows = 0;  ///< In a row, in which it shook.
  double began = 0;
  double last_shook = -1e9;
};

class JitterCheck final : public Check {
 public:
  void observe(const Moment& moment, Ledger& ledger) override {
    if (moment.has_changes())
      std::erase_if(tremors_, [&](const auto& entry) { return !moment.find(entry.first); });
    for (const Watch* watch : moment.stirring()) {
      if (!watch->is_dynamic() || !watch->is_sound) continue;
      Tremor& tremor = tremors_[watch->id];
      if (watch->is_new || watch->teleported || moment.time() > tremor.since + 2 * window) {
        tremor = {.since = moment.time(), .last_shook = tremor.last_shook};
        continue;
      }
      const glm::quat turn =
          watch->now.pose.orientation * glm::conjugate(watch->before.pose.orientation);
      tremor.moving.add(watch->now.pose.position - watch->before.pose.position);
      // Poses cannot tell a fast spin from a shake.
      const bool spins = glm::length(watch->now.spin) * (moment.time() - moment.earlier_time()) > 1;
      tremor.turning.add(spins ? glm::vec3(0)
                               : glm::vec3(turn.x, turn.y, turn.z) *
                                     std::copysign(watch->figure->length, turn.w));
      if (moment.time() >= tremor.since + window) judge(moment, *watch, tremor, ledger);
    }
  }

 private:
  static void judge(const Moment& moment, const Watch& watch, Tremor& tremor, Ledger& ledger) {
    const float length = watch.figure->length;
    const Zigzag shaking = tremor.moving.shakes(length) ? tremor.moving : tremor.turning;
    const bool stays =
        tremor.moving.shakes(length) || glm::length(tremor.moving.sum) < most_drift * length;
    if (tremor.windows == 0) tremor.began = tremor.since;
    tremor.windows = stays && shaking.shakes(length) ? tremor.windows + 1 : 0;
    tremor.since = moment.time();
    tremor.moving = tremor.turning = {};
    if (tremor.windows < least_windows ||
        std::exchange(tremor.last_shook, moment.time()) > moment.time() - calm_time)
      return;

    Finding finding{
        .kind = Fault::jitter,
        .time = tremor.began,
        .branch_at = tremor.began,
        .point = watch.now.pose.position,
        .ids = {watch.id},
        .message = fmt::format("'{}' shakes in place: it turns back {} times a second, by {}.",
                               moment.name(watch.id), shaking.reversals,
                               length_words(shaking.path / static_cast<float>(shaking.reversals)))};
    explain(moment, watch, finding);
    ledger.add(moment, std::move(finding));
  }

  static void explain(const Moment& moment, const Watch& watch, Finding& finding) {
    const capture::State& state = moment.state();
    const capture::Contact* deepest = nullptr;
    for (const capture::Contact& contact : state.contacts) {
      if ((contact.a == watch.id || contact.b == watch.id) &&
          (deepest == nullptr || contact.distance < deepest->distance))
        deepest = &contact;
    }
    const bool is_joined = std::ranges::any_of(state.joints, [&](const auto& entry) {
      return entry.second.constraint.a == watch.id || entry.second.constraint.b == watch.id;
    });
    finding.cause = mass_ratio_words(moment, watch);
    finding.fix = "Use closer masses, more iterations, shorter steps, or impactlab::robust.";
    if (!finding.cause.empty()) return;
    if (deepest != nullptr && deepest->distance < -0.01F) {
      const Id other = deepest->a == watch.id ? deepest->b : deepest->a;
      finding.ids.push_back(other);
      finding.cause = fmt::format("It is held {} deep in '{}', and pushed out again and again.",
                                  length_words(-deepest->distance), moment.name(other));
      finding.fix = "Give it room, or let the two ignore each other.";
    } else if (is_joined) {
      finding.cause = "Its joints fight each other, their limits or a contact.";
    } else if (deepest != nullptr) {
      finding.cause =
          "Its contacts do not settle: it is bouncy, small for its margin, or under "
          "more weight than the solver can balance.";
    } else {
      finding.cause = "Nothing holds it, so the game's own forces overshoot in every step.";
      finding.fix = "Make the game's spring or controller softer, or the steps shorter.";
    }
  }

  std::unordered_map<Id, Tremor> tremors_;
};

}  // namespace

std::unique_ptr<Check> make_jitter_check() {
  return std::make_unique<JitterCheck>();
}

}  // namespace impactlab::debugger
