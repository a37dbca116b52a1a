#include <fmt/core.h>

#include "impactlab/debugger/checks/check.hpp"

namespace impactlab::debugger {
namespace {

class FiniteCheck final : public Check {
 public:
  void observe(const Moment& moment, Ledger& ledger) override {
    for (const Watch* watch : moment.stirring()) {
      if (watch->is_sound) continue;
      const bool has_pose = is_sound(watch->body->motion.pose);
      ledger.add(moment,
                 {.kind = Fault::not_finite,
                  .time = moment.time(),
                  .branch_at = moment.earlier_time(),
                  .point = watch->before.pose.position,
                  .ids = {watch->id},
                  .message = fmt::format("The {} of '{}' is no longer finite.",
                                         has_pose ? "velocity" : "pose", moment.name(watch->id)),
                  .cause = cause_of(*watch),
                  .fix = "Check what the game gave it in this frame: a normalised vector "
                         "of zero length and a division by a time of zero are the usual "
                         "sources."});
    }
  }

 private:
  static std::string cause_of(const Watch& watch) {
    const Properties& properties = watch.properties();
    if (!is_sound(properties.inverse_inertia) ||
        !is_sound(capture::Vector{properties.inverse_mass, 0, 0}))
      return "Its mass or its inertia is not finite.";
    if (watch.is_new) return "It was so when it was first seen, so the game made it so.";
    const float speed = glm::length(watch.before.velocity);
    if (speed > 1e4F) return fmt::format("It had blown up, and was moving at {:.3g} m/s.", speed);
    return "It was sound a step before, so the game gave it, or a body that it touches, a force, "
           "a velocity or a transform that is not a number.";
  }
};

}  // namespace

std::unique_ptr<Check> make_finite_check() {
  return std::make_unique<FiniteCheck>();
}

}  // namespace impactlab::debugger
