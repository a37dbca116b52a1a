#include "impactlab/exchange/bake/keys.hpp"

#include <algorithm>
#include <span>

namespace impactlab::exchange::gltf {
namespace {

// Three errors add up to under 1 mm, and leave room for the rounding of a player's floats.
constexpr double translation_error = 0.4e-3;  // m
constexpr double rotation_error = 0.35e-3;    // m, at the body's farthest point
constexpr double chord_error = 0.15e-3;       // m, between two samples

constexpr double widest_angle_error = 0.004;  // rad, however small the body is
constexpr double widest_turn = 1.5;  // rad between keys; at pi a player may go the wrong way
constexpr double fast_turn = 0.5;    // rad in one interval
constexpr int most_parts = 256;      // of the time between two samples
constexpr std::size_t batch = 512;

glm::dquat turn_by(const glm::dvec3& vector) {
  const double angle = glm::length(vector);
  return angle > 0 ? glm::angleAxis(angle, vector / angle) : glm::dquat(1, 0, 0, 0);
}

double angle_between(const glm::dquat& from, const glm::dquat& to) {
  const glm::dquat turn = to * glm::conjugate(from);
  return 2 * std::atan2(glm::length(glm::dvec3(turn.x, turn.y, turn.z)), std::abs(turn.w));
}

/// The way from one sample to the next: straight for the centre of mass, turning steadily about it.
class Leg {
 public:
  Leg(const Sample& from, const Sample& to) : from_(from), to_(to) {
    // Two poses do not show whole revolutions, nor which way half of one went.
    const glm::dvec3 spun = to.spin * (to.time - from.time);
    if (glm::length(spun) > 2) spun_ = spun;
    rest_ = to.orientation * glm::conjugate(turn_by(spun_) * from.orientation);
  }

  double angle() const { return glm::length(spun_) + angle_between({1, 0, 0, 0}, rest_); }

  Sample at(double share) const {
    Sample sample = to_;
    sample.time = glm::mix(from_.time, to_.time, share);
    sample.orientation = glm::normalize(glm::slerp(glm::dquat(1, 0, 0, 0), rest_, share) *
                                        turn_by(spun_ * share) * from_.orientation);
    sample.position = glm::mix(from_.position + from_.orientation * to_.center,
                               to_.position + to_.orientation * to_.center, share) -
                      sample.orientation * to_.center;
    return sample;
  }

 private:
  Sample from_;
  Sample to_;
  glm::dvec3 spun_{0};
  glm::dquat rest_;
};

template <class Value>
double share_of(const Key<Value>& key, std::span<const Key<Value>> run) {
  return (key.time - run.front().time) / (run.back().time - run.front().time);
}

/// Drops each key after `open` that those around it make needless. `spans` says whether the ends of
/// a run of keys can stand for all of it. Returns the last key that more of them cannot change.
template <class Value>
std::size_t thin_keys(std::vector<Key<Value>>& keys, std::size_t open, bool to_the_end,
                      const auto& spans) {
  const std::vector<Key<Value>> all(keys.begin() + static_cast<std::ptrdiff_t>(open), keys.end());
  std::span<const Key<Value>> left = all;
  keys.resize(open + 1);
  while (left.size() > 1) {
    // The longest run that works, by doubling and then halving.
    std::size_t good = 2;
    std::size_t bad = left.size() + 1;
    while (good + 1 < bad) {
      const std::size_t length =
          bad > left.size() ? std::min(2 * good - 1, left.size()) : (good + bad) / 2;
      (spans(left.first(length)) ? good : bad) = length;
    }
    if (good == left.size() && !to_the_end) break;
    left = left.subspan(good - 1);
    keys.push_back(left.front());
  }
  open = keys.size() - 1;
  keys.insert(keys.end(), left.begin() + 1, left.end());
  return open;
}

/// While a value stays, only the first and the last of its keys are held.
template <class Value>
void append_key(std::vector<Key<Value>>& keys, std::size_t open, double time, const Value& value) {
  const std::size_t size = keys.size();
  if (size >= open + 2 && keys[size - 1].value == value && keys[size - 2].value == value)
    keys.pop_back();
  keys.push_back({time, value});
}

}  // namespace

void PoseKeys::add(const Sample& sample, double reach) {
  reach_ = std::max(reach_, reach);
  if (empty()) return push(sample);
  if (interval_ == 0) return follow(sample);
  for (;;) {
    const Sample before = waiting_.empty() ? last_ : waiting_.back();
    const double due = (std::floor(before.time / interval_ + 1e-6) + 1) * interval_;
    if (due > sample.time + 1e-9) return waiting_.push_back(sample);
    if (due > sample.time - 1e-9) return close_interval(sample);
    close_interval(Leg(before, sample).at((due - before.time) / (sample.time - before.time)));
  }
}

void PoseKeys::close_interval(const Sample& end) {
  waiting_.push_back(end);
  double turn = 0;
  for (std::size_t index = 0; index < waiting_.size(); ++index)
    turn += Leg(index > 0 ? waiting_[index - 1] : last_, waiting_[index]).angle();
  if (turn < fast_turn) {
    waiting_.back().spin = {};
    waiting_ = {waiting_.back()};
  }
  for (const Sample& sample : waiting_) follow(sample);
  waiting_.clear();
}

void PoseKeys::follow(const Sample& to) {
  if (to.position != last_.position || to.orientation != last_.orientation) {
    const Leg leg(last_, to);
    // An origin off the centre of mass swings on an arc. And a player that blends quaternions by
    // components, as Blender does, is up to angle³ / 250 off.
    const double widest =
        std::min({widest_turn, std::sqrt(8 * chord_error / (glm::length(to.center) + 1e-9)),
                  std::cbrt(250 * std::min(widest_angle_error, chord_error / (reach_ + 1e-9)))});
    const int parts =
        static_cast<int>(std::min<double>(std::ceil(leg.angle() / widest), most_parts));
    for (int part = 1; part < parts; ++part) push(leg.at(static_cast<double>(part) / parts));
  }
  push(to);
}

void PoseKeys::push(const Sample& sample) {
  last_ = sample;
  // The file has times in single precision, where they must still ascend.
  const double time = static_cast<float>(sample.time);
  if (!empty() && time <= translations.back().time) return;
  glm::quat rotation = sample.orientation;
  if (!empty() && glm::dot(rotation, rotations.back().value) < 0) rotation = -rotation;
  append_key(translations, open_translation_, time, glm::vec3(sample.position));
  append_key(rotations, open_rotation_, time, rotation);
  if (pushes_until_thinning_ == 0) thin(false);
  --pushes_until_thinning_;
}

void PoseKeys::thin(bool to_the_end) {
  const auto is_straight = [](std::span<const Key<glm::vec3>> run) {
    const glm::dvec3 from = run.front().value;
    const glm::dvec3 to = run.back().value;
    return std::ranges::all_of(run, [&](const Key<glm::vec3>& key) {
      return glm::distance(glm::mix(from, to, share_of(key, run)), glm::dvec3(key.value)) <
             translation_error;
    });
  };
  const double tolerance = std::min(widest_angle_error, rotation_error / (reach_ + 1e-9));
  const auto is_steady = [tolerance](std::span<const Key<glm::quat>> run) {
    const glm::dquat from = run.front().value;
    const glm::dquat to = run.back().value;
    return glm::dot(from, to) > std::cos(widest_turn / 2) &&
           std::ranges::all_of(run, [&](const Key<glm::quat>& key) {
             const double share = share_of(key, run);
             return angle_between(glm::slerp(from, to, share), key.value) < tolerance &&
                    angle_between(glm::lerp(from, to, share), key.value) < tolerance;
           });
  };
  open_translation_ = thin_keys(translations, open_translation_, to_the_end, is_straight);
  open_rotation_ = thin_keys(rotations, open_rotation_, to_the_end, is_steady);
  pushes_until_thinning_ =
      std::max({batch, translations.size() - open_translation_, rotations.size() - open_rotation_});
}

void PoseKeys::finish() {
  if (empty()) return;
  if (!waiting_.empty()) {
    const Sample end = waiting_.back();
    waiting_.pop_back();
    close_interval(end);
  }
  thin(true);
  if (translations.size() == 2 && translations[0].value == translations[1].value)
    translations.pop_back();
  if (rotations.size() == 2 && rotations[0].value == rotations[1].value) rotations.pop_back();
}

}  // namespace impactlab::exchange::gltf
