#include "impactlab/scene/motion.hpp"

#include <glm/common.hpp>

#include <array>
#include <cmath>

#include "impactlab/scene/fields.hpp"

namespace impactlab::scene {
namespace {

using namespace std::string_view_literals;

constexpr std::array easing_names{"linear"sv, "smooth"sv, "in"sv, "out"sv};
constexpr std::array playback_names{"once"sv, "loop"sv, "back_and_forth"sv};
constexpr std::array method_names{"teleport"sv, "transform_only"sv, "both"sv};

double eased(Keyframe::Easing easing, double share) {
  switch (easing) {
    case Keyframe::Easing::smooth:
      return share * share * (3 - 2 * share);
    case Keyframe::Easing::in:
      return share * share;
    case Keyframe::Easing::out:
      return share * (2 - share);
    case Keyframe::Easing::linear:
      break;
  }
  return share;
}

}  // namespace

double Motion::length() const {
  return keyframes.empty() ? 0 : keyframes.back().at;
}

double Motion::playhead(double elapsed) const {
  const double end = length();
  if (end == 0 || playback == Playback::once) return std::min(elapsed, end);
  if (playback == Playback::loop) return std::fmod(elapsed, end);
  return end - std::abs(std::fmod(elapsed, 2 * end) - end);
}

Offset Motion::offset_at(double playhead) const {
  // Before the first keyframe, the body comes from where the scene places it.
  Keyframe from;
  for (const Keyframe& to : keyframes) {
    if (playhead < to.at) {
      const double share = eased(to.easing, (playhead - from.at) / (to.at - from.at));
      return {glm::mix(from.offset.move, to.offset.move, share),
              glm::mix(from.offset.turn, to.offset.turn, share)};
    }
    from = to;
  }
  return from.offset;
}

void describe(Keyframe& keyframe, Fields& fields) {
  fields.add(keyframe.at, {.key = "at",
                           .unit = "s",
                           .help = "When it gets here.",
                           .range = {0, 1e6},
                           .slider = {0, 10}});
  fields.add(keyframe.offset.move, {.key = "move",
                                    .unit = "m",
                                    .help = "How far it is from its `position`.",
                                    .range = {-1e6, 1e6},
                                    .slider = {-5, 5}});
  fields.add(keyframe.offset.turn,
             {.key = "turn",
              .unit = "°",
              .help = "How far it has turned about its `pivot`, about the fixed X, Y and Z axes.",
              .range = {-1e6, 1e6},
              .slider = {-360, 360}});
  fields.add(
      keyframe.easing,
      {.key = "easing",
       .help = "How it gets here: `in` starts gently, `out` ends gently, `smooth` does both.",
       .choices = easing_names});
}

void describe(Motion& motion, Fields& fields) {
  const bool has_path = !motion.keyframes.empty();
  fields.add(motion.playback, {.key = "playback",
                               .help = "What follows the last keyframe.",
                               .used = has_path,
                               .choices = playback_names});
  fields.add(motion.rate, {.key = "rate",
                           .unit = "x",
                           .help = "How fast the keyframes play.",
                           .range = {0, 1000},
                           .slider = {0, 10},
                           .live = true,
                           .used = has_path});
  fields.add(motion.manual,
             {.key = "manual",
              .help = "Holds it at this share of its keyframes. By default they play.",
              .range = {0, 1},
              .live = true,
              .used = has_path});
  fields.add(motion.method, {.key = "method",
                             .help = "`teleport` moves a static body, which has no velocity. "
                                     "`transform_only` sets a kinematic body's transform, which "
                                     "its motion state then overrides. `both` sets the two.",
                             .live = true,
                             .choices = method_names});
  fields.add(motion.may_sleep, {.key = "may_sleep",
                                .help = "Bullet ignores a kinematic body's motion once it sleeps. "
                                        "By default only the stock profile lets it.",
                                .live = true});
  fields.add(motion.refresh_box,
             {.key = "refresh_box",
              .help = "Updates its broadphase box when it is moved while paused, so that rays find "
                      "it. By default all but the stock profile do.",
              .live = true,
              .fallback = 1});
  fields.list(motion.keyframes, "keyframes", "The path, in order of time.");
}

}  // namespace impactlab::scene
