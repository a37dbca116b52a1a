#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "impactlab/exchange/bake.hpp"
#include "impactlab/exchange/bake/document.hpp"
#include "impactlab/exchange/bake/keys.hpp"
#include "impactlab/exchange/bake/layers.hpp"
#include "impactlab/geometry/mesh.hpp"

namespace impactlab::exchange {
namespace gltf {
namespace {

constexpr double forever = std::numeric_limits<double>::infinity();

/// A body or a projectile, through the run.
struct Actor {
  /// From its start until the next one's, or the actor's end.
  struct Guise {
    double start = 0;
    Appearance appearance;
  };

  std::string name;
  PoseKeys keys;
  std::vector<Guise> guises;
  double end = forever;
  double reach = 0;
  std::shared_ptr<const void> info;  ///< What the last guise was made from.
  std::size_t last_frame = 0;
};

double reach_of(const frame::Model& model) {
  float reach = 0;
  for (const frame::Vertex& vertex : model.vertices)
    reach = std::max(reach, glm::length(vertex.position));
  return reach;
}

std::shared_ptr<const frame::Model> ball_model(double radius) {
  const geometry::TriangleMesh mesh = geometry::sphere_mesh(1, 12);
  frame::Model model;
  model.vertices.reserve(mesh.vertices.size());
  for (const glm::dvec3& vertex : mesh.vertices)
    model.vertices.push_back({vertex * radius, vertex});
  for (const glm::uvec3 triangle : mesh.triangles)
    model.indices.insert(model.indices.end(), {triangle.x, triangle.y, triangle.z});
  return std::make_shared<const frame::Model>(std::move(model));
}

class Animation {
 public:
  explicit Animation(const BakeOptions& options)
      : document_(options.path, false), interval_(options.fps ? 1 / *options.fps : 0) {}

  void add(const frame::Frame& frame) {
    if (frames_ == 0) start_ = frame.time;
    const double time = frame.time - start_;
    if (frames_ > 0 && time <= baked_.duration) return;
    // A little early, so that a player whose clock is rounded down still shows this frame's bodies.
    switch_time_ = time - std::min(1e-4, (time - baked_.duration) / 4);
    baked_.duration = time;
    ++frames_;
    for (const frame::Body& body : frame.bodies) add(body);
    for (const frame::Projectile& shot : frame.projectiles) add(shot);
    for (Cast* cast : {&bodies_, &projectiles_}) {
      for (auto& [id, actor] : *cast) {
        if (actor.last_frame + 1 == frames_) actor.end = switch_time_;
      }
    }
  }

  Baked write() && {
    for (Cast* cast : {&bodies_, &projectiles_}) {
      for (auto& [id, actor] : *cast) write(actor);
    }
    baked_.bodies = bodies_.size();
    if (lost_ > 0) {
      baked_.warnings.push_back(
          fmt::format("{} poses are not finite numbers; a body vanishes at its first", lost_));
    }
    baked_.bytes = std::move(document_).write();
    return baked_;
  }

 private:
  using Cast = std::map<std::uint32_t, Actor>;

  /// Null for one that has left the stage. `dress` gives its appearance, when that may have
  /// changed.
  Actor* enter(Cast& cast, std::uint32_t id, const auto& info, const auto& dress) {
    auto found = cast.find(id);
    if (found == cast.end()) found = cast.emplace(id, Actor{"", PoseKeys(interval_)}).first;
    Actor& actor = found->second;
    if (actor.end != forever) return nullptr;
    actor.last_frame = frames_;
    if (actor.info == info) return &actor;
    actor.info = info;
    actor.name = info->name;
    Appearance appearance = dress();
    if (!actor.guises.empty() && actor.guises.back().appearance == appearance) return &actor;
    if (appearance.model) actor.reach = reach_of(*appearance.model);
    actor.guises.push_back({switch_time_, std::move(appearance)});
    return &actor;
  }

  void add(const frame::Body& body) {
    const frame::Pose& pose = body.pose;
    const float length = glm::length(pose.orientation);
    if (!std::isfinite(glm::length(pose.position) + length) || length == 0) {
      ++lost_;
      return;
    }
    Actor* actor = enter(bodies_, body.id, body.info, [&] { return Appearance::of(body); });
    if (actor == nullptr) return;
    const double speed = glm::length(body.angular_velocity);
    const bool spins = speed > 0 && std::isfinite(speed + body.turn_rate);
    actor->keys.add(
        {baked_.duration, pose.position, glm::normalize(glm::dquat(pose.orientation)),
         body.info->center_of_mass,
         spins ? glm::dvec3(body.angular_velocity) * (body.turn_rate / speed) : glm::dvec3(0)},
        actor->reach);
  }

  void add(const frame::Projectile& shot) {
    const frame::ProjectileInfo& info = *shot.info;
    if (shot.state == frame::ProjectileState::dropped || !(info.radius > 0) ||
        !std::isfinite(glm::length(glm::vec3(shot.position))))
      return;
    Actor* actor = enter(projectiles_, shot.id, shot.info, [&] {
      auto& ball = balls_[info.radius];
      if (!ball) ball = ball_model(info.radius);
      return Appearance{ball, {}, {info.color.r, info.color.g, info.color.b}, "projectile"};
    });
    if (actor != nullptr) actor->keys.add({baked_.duration, shot.position}, 0);
  }

  /// Core glTF cannot hide a node, so outside that time it has no size.
  void show(int node, double from, double until) {
    std::vector<float> times{0};
    std::vector<float> scales(3, from > 0 ? 0.0F : 1.0F);
    for (const auto& [time, scale] : {std::pair{from, 1.0F}, {until, 0.0F}}) {
      if (time <= 0 || time == forever) continue;
      times.push_back(std::max(static_cast<float>(time), std::nextafter(times.back(), 1e30F)));
      scales.insert(scales.end(), 3, scale);
    }
    if (times.size() == 1) return;
    if (from > 0) document_.node(node).scale = {0, 0, 0};
    add_channel(node, "scale", times, scales, "STEP");
  }

  template <class Value>
  void animate(int node, const std::string& path, const std::vector<Key<Value>>& keys) {
    if (keys.size() < 2) return;
    std::vector<float> times;
    times.reserve(keys.size());
    std::vector<float> values;
    for (const auto& [time, value] : keys) {
      times.push_back(static_cast<float>(time));
      values.insert(values.end(), {value.x, value.y, value.z});
      if constexpr (requires { value.w; }) values.push_back(value.w);
    }
    add_channel(node, path, times, values, "LINEAR");
  }

  void add_channel(int node, const std::string& path, const std::vector<float>& times,
                   const std::vector<float>& values, const std::string& interpolation) {
    baked_.keys += times.size();
    document_.add_channel(node, path, times, values, interpolation);
  }

  void write(Actor& actor) {
    PoseKeys& keys = actor.keys;
    keys.finish();
    const int node =
        document_.add_node(actor.name, {keys.translations[0].value, keys.rotations[0].value});
    animate(node, "translation", keys.translations);
    animate(node, "rotation", keys.rotations);
    show(node, actor.guises.front().start, actor.end);
    if (actor.guises.size() == 1) {
      document_.node(node).mesh = document_.add_mesh(actor.guises[0].appearance, actor.name);
      return;
    }
    // Nor can a node change its mesh, so it has children that come and go.
    std::vector<Appearance> appearances(actor.guises.size());
    std::ranges::transform(actor.guises, appearances.begin(), &Actor::Guise::appearance);
    const std::vector<Layer> layers = layers_of(appearances);
    for (std::size_t index = 0; index < layers.size(); ++index) {
      const Layer& layer = layers[index];
      const std::string name = fmt::format("{}:{}", actor.name, index);
      const int child = document_.add_node(name, {}, node);
      document_.node(child).mesh = document_.add_mesh(layer.appearance, name);
      show(child, layer.first > 0 ? actor.guises[layer.first].start : 0,
           layer.end < actor.guises.size() ? actor.guises[layer.end].start : forever);
    }
  }

  Document document_;
  double interval_;
  Cast bodies_;
  Cast projectiles_;
  std::map<float, std::shared_ptr<const frame::Model>> balls_;
  Baked baked_;
  std::size_t frames_ = 0;
  std::size_t lost_ = 0;
  double start_ = 0;
  double switch_time_ = 0;  ///< When what is new in this frame appears.
};

}  // namespace
}  // namespace gltf

std::optional<Baked> bake_frames(const std::function<bool(const FrameSink&)>& play,
                                 const BakeOptions& options) {
  gltf::Animation animation(options);
  if (!play([&](const frame::Frame& frame) { animation.add(frame); })) return std::nullopt;
  return std::move(animation).write();
}

std::optional<Baked> bake(const replay::Playback& playback, const BakeOptions& options,
                          const replay::Progress& progress) {
  const auto play = [&](const FrameSink& sink) {
    for (std::size_t index = 0; index < playback.frame_count(); ++index) {
      if (progress &&
          !progress(static_cast<double>(index) / static_cast<double>(playback.frame_count())))
        return false;
      sink(*playback.frame(index));
    }
    return true;
  };
  return bake_frames(play, options);
}

std::optional<Baked> bake(const replay::Recording& recording, const BakeOptions& options,
                          int threads, const replay::Progress& progress) {
  return bake_frames(
      [&](const FrameSink& sink) { return replay::play(recording, sink, threads, progress); },
      options);
}

std::string summary_of(const Baked& baked, const std::filesystem::path& path) {
  const std::string contents = baked.duration > 0
                                   ? fmt::format("{} bodies over {:.4g} s, {} keys", baked.bodies,
                                                 baked.duration, baked.keys)
                                   : fmt::format("{} bodies, {} bonds", baked.bodies, baked.bonds);
  return fmt::format("Wrote {}: {}, {:.2f} MB", path.string(), contents,
                     static_cast<double>(baked.bytes) / 1e6);
}

}  // namespace impactlab::exchange
