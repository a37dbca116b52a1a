// A joint is stretched if its two anchors stay further apart than its limits allow.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "impactlab/debugger/checks/check.hpp"
#include "impactlab/debugger/joints.hpp"

namespace impactlab::debugger {
namespace {

constexpr float least_stretch = 0.02F;  // m
constexpr float always_wide = 0.1F;     // m
constexpr float wide_share = 0.2F;      // of the shorter dynamic body
constexpr double open_time = 0.3;       // s
constexpr double shut_time = 2;         // s, before a joint counts anew

class StretchCheck final : public Check {
 public:
  void observe(const Moment& moment, Ledger& ledger) override {
    if (!moment.stirring().empty() || moment.has_changes() || !openings_.empty()) {
      for (const auto& [id, joint] : moment.state().joints) check(moment, joint, ledger);
    }
    std::erase_if(openings_, [&](const auto& entry) {
      const Opening& opening = entry.second;
      return opening.last < moment.time() - (opening.is_reported ? shut_time : 0);
    });
  }

 private:
  struct Opening {
    double since = 0;
    double last = 0;
    float widest = 0;
    bool is_reported = false;
  };

  void check(const Moment& moment, const capture::Joint& source, Ledger& ledger) {
    const auto joint = placed_joint(moment.state(), source.constraint);
    if (!joint || joint->broken || moment.is_handle(source.constraint)) return;
    const float gap = glm::length(gap_of(*joint));
    if (gap < least_stretch) return;
    const Watch* light = nullptr;
    float length = std::numeric_limits<float>::max();
    for (const Watch* watch : {moment.find(joint->a), moment.find(joint->b)}) {
      if (watch == nullptr || !watch->is_dynamic()) continue;
      length = std::min(length, watch->figure->length);
      if (light == nullptr || mass_of(watch->properties()) < mass_of(light->properties()))
        light = watch;
    }
    if (light == nullptr || gap < std::min(always_wide, wide_share * length)) return;

    Opening& opening =
        openings_.try_emplace(source.constraint.id, Opening{moment.time()}).first->second;
    opening.last = moment.time();
    opening.widest = std::max(opening.widest, gap);
    if (moment.time() < opening.since + open_time || std::exchange(opening.is_reported, true))
      return;
    const Id other = light->id == joint->a ? joint->b : joint->a;
    std::string cause = mass_ratio_words(moment, *light);
    if (cause.empty()) {
      cause = fmt::format(
          "It bears more than {} solver iterations can hold: a long chain, a heavy "
          "load further on, or a body that is caught on something.",
          moment.state().world.iterations);
    }
    ledger.add(moment, {.kind = Fault::stretched,
                        .time = opening.since,
                        .branch_at = std::max(light->placed_at, opening.since - 2 * open_time),
                        .point = joint->frame_a.position,
                        .ids = {light->id, other},
                        .message = fmt::format("The joint '{}' of '{}' stays open, by up to {}.",
                                               name_of(source), moment.name(light->id),
                                               length_words(opening.widest)),
                        .cause = cause,
                        .fix = "Use closer masses, more iterations, or impactlab::robust."});
  }

  std::map<Id, Opening> openings_;
};

}  // namespace

std::unique_ptr<Check> make_stretch_check() {
  return std::make_unique<StretchCheck>();
}

}  // namespace impactlab::debugger
