#include "impactlab/exchange/bake.hpp"

#include <fmt/core.h>
#include <glm/gtc/type_ptr.hpp>
#include <gmock/gmock.h>
#include <tiny_gltf.h>

#include <set>

#include "impactlab/analysis/run.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/scene/loader.hpp"
#include "support/art.hpp"
#include "support/environment.hpp"

namespace impactlab::exchange {
namespace {

/// Plays a file as the glTF specification says.
class Player {
 public:
  explicit Player(const std::string& path) {
    std::string error;
    if (!tinygltf::TinyGLTF().LoadBinaryFromFile(&model, &error, &error, path))
      throw std::runtime_error(error);
  }

  int node(const std::string& name) const {
    const auto found = std::ranges::find(model.nodes, name, &tinygltf::Node::name);
    if (found == model.nodes.end()) throw std::runtime_error("no node " + name);
    return static_cast<int>(found - model.nodes.begin());
  }

  std::span<const float> floats(int number) const {
    const tinygltf::Accessor& accessor = model.accessors.at(number);
    const std::size_t start =
        model.bufferViews.at(accessor.bufferView).byteOffset + accessor.byteOffset;
    return {reinterpret_cast<const float*>(&model.buffers[0].data.at(start)),
            accessor.count * tinygltf::GetNumComponentsInType(accessor.type)};
  }

  double area_of(const tinygltf::Primitive& primitive) const {
    const auto points = floats(primitive.attributes.at("POSITION"));
    const auto* indices = reinterpret_cast<const std::uint16_t*>(floats(primitive.indices).data());
    const auto point = [&](std::size_t at) { return glm::make_vec3(&points[3UL * indices[at]]); };
    double area = 0;
    for (std::size_t at = 0; at < model.accessors.at(primitive.indices).count; at += 3)
      area += glm::length(glm::cross(point(at + 1) - point(at), point(at + 2) - point(at))) / 2;
    return area;
  }

  const tinygltf::AnimationSampler* sampler(int node, std::string_view path) const {
    for (const tinygltf::Animation& animation : model.animations) {
      for (const tinygltf::AnimationChannel& channel : animation.channels) {
        if (channel.target_node == node && channel.target_path == path)
          return &animation.samplers.at(channel.sampler);
      }
    }
    return nullptr;
  }

  glm::vec4 value(int node, std::string_view path, double time, const std::vector<double>& rest,
                  glm::vec4 usual) const {
    for (int axis = 0; axis < std::ssize(rest); ++axis)
      usual[axis] = static_cast<float>(rest[axis]);
    const tinygltf::AnimationSampler* keys = sampler(node, path);
    if (keys == nullptr) return usual;
    const auto times = floats(keys->input);
    const auto values = floats(keys->output);
    const auto key = [&](std::size_t index) {
      const std::size_t width = values.size() / times.size();
      std::ranges::copy(values.subspan(index * width, width), &usual.x);
      return usual;
    };
    const auto next =
        static_cast<std::size_t>(std::ranges::upper_bound(times, time) - times.begin());
    if (next == 0) return key(0);
    if (next == times.size() || keys->interpolation == "STEP") return key(next - 1);
    const auto share =
        static_cast<float>((time - times[next - 1]) / (times[next] - times[next - 1]));
    const glm::vec4 from = key(next - 1);
    const glm::vec4 to = key(next);
    if (path != "rotation") return glm::mix(from, to, share);
    const glm::quat turn = glm::slerp(glm::quat(from.w, from), glm::quat(to.w, to), share);
    return {turn.x, turn.y, turn.z, turn.w};
  }

  frame::Pose pose(int node, double time) const {
    const tinygltf::Node& rest = model.nodes.at(node);
    const glm::vec4 turn = value(node, "rotation", time, rest.rotation, {0, 0, 0, 1});
    return {value(node, "translation", time, rest.translation, {}), glm::quat(turn.w, turn)};
  }
  bool shows(int node, double time) const {
    return value(node, "scale", time, model.nodes.at(node).scale, glm::vec4(1)).x == 1;
  }

  tinygltf::Model model;
};

class Baking : public testing::Test {
 protected:
  Baked bake_all(std::optional<double> fps = {}) {
    const auto play = [&](const FrameSink& sink) {
      std::ranges::for_each(frames_, sink);
      return true;
    };
    return bake_frames(play, {path_, fps}).value();
  }

  void run(const scene::Scene& scene) {
    sim::Simulation simulation(scene);
    frames_.clear();
    analysis::run(simulation,
                  {.on_frame = [&](const frame::Frame& frame) { frames_.push_back(frame); }});
  }

  /// A door of two textured leaves, whose hull has faces that the mesh has not.
  scene::Scene door(bool textured, const std::string& keys = "") {
    folder_.write("paint.tga", test::two_pixels());
    folder_.write("door.mtl", "newmtl paint\nmap_Kd paint.tga\n");
    folder_.write("door.obj", (textured ? "mtllib door.mtl\nusemtl paint\n" : "") +
                                  test::obj_box("a", {0, 0, 0}, {0.4, 2, 0.05}) +
                                  test::obj_box("b", {0.5, 0, 0}, {0.9, 2, 0.05}));
    return scene::load(folder_.write("door.toml", R"(extends = "_yard"
      duration = 0.6
      body.bomb = { shape = "sphere", radius = 0.05, position = [0.4, 1, 0.4], explosive = { fuse = 0.1 } }
      [body.'<door> "ü"']
      shape = "mesh"
      file = "door.obj"
      density = 300
      breakable = { pieces = 30, toughness = 1 }
      )" + keys));
  }

  /// It stands on the ground, and a charge takes a bite out of it, and later another.
  scene::Scene bonded_door(bool textured) {
    door(textured);
    return scene::load(folder_.write("bonded.toml", R"(extends = "_yard"
      duration = 0.15
      body.a = { size = [0.1, 0.1, 0.1], position = [0, 1.9, 0.2], explosive = { fuse = 0.02, charge = 0.05 } }
      body.b = { size = [0.1, 0.1, 0.1], position = [0.9, 1.9, 0.2], explosive = { fuse = 0.1, charge = 0.05 } }
      [body.'<door> "ü"']
      shape = "mesh"
      file = "door.obj"
      breakable = { substance = "wood", pieces = 100, max_pieces = 130, anchors = ["ground"] })"));
  }

  /// How far any vertex ever is from where the frames have it.
  double worst_error(const Player& player, std::size_t stride = 1) const {
    float worst = 0;
    for (std::size_t index = 0; index < frames_.size(); index += stride) {
      for (const frame::Body& body : frames_[index].bodies) {
        const frame::Pose played = player.pose(player.node(body.info->name), frames_[index].time);
        for (const frame::Vertex& vertex : body.info->model->vertices) {
          worst = std::max(worst, glm::distance(played.to_world(vertex.position),
                                                body.pose.to_world(vertex.position)));
        }
      }
    }
    return worst;
  }

  test::ScratchFolder folder_;
  std::string path_ = folder_ / "out.glb";
  const std::string door_name_ = "<door> \"ü\"";
  std::vector<frame::Frame> frames_;
};

TEST_F(Baking, ABlastPlaysWithinAMillimetreAndPiecesAppearWhenTheyBreakOff) {
  run(door(true));
  EXPECT_EQ(bake_all().bodies, 33);
  const Player player(path_);
  EXPECT_LT(worst_error(player), 1e-3);
  for (const frame::Frame& frame : frames_) {
    for (const tinygltf::Node& node : player.model.nodes)
      ASSERT_EQ(player.shows(player.node(node.name), frame.time), frame.find(node.name) != nullptr);
  }
  EXPECT_TRUE(player.model.extensionsUsed.empty());
  EXPECT_EQ(player.model.images.size(), 1);
  EXPECT_EQ(player.sampler(player.node("ground"), "translation"), nullptr);
}

TEST_F(Baking, TexturesLieOnSplintersAsOnTheWholeAndChangeNoPhysics) {
  for (const char* profile : {"recipe", "robust"}) {
    run(scene::with(door(false), {{"world.profile", profile}}));
    const frame::Frame plain = frames_.back();
    run(scene::with(door(true), {{"world.profile", profile}}));
    for (const frame::Body& body : frames_.back().bodies)
      ASSERT_EQ(body.pose, plain.find(body.id)->pose);
  }
  bake_pieces(door(true), door_name_, path_);
  const Player player(path_);
  double mass = 0;
  int painted = 0;
  for (const tinygltf::Node& node : player.model.nodes) {
    mass += node.extras.Get("mass").GetNumberAsDouble();
    const frame::Pose pose = player.pose(player.node(node.name), 0);
    for (const tinygltf::Primitive& primitive : player.model.meshes.at(node.mesh).primitives) {
      if (player.model.materials.at(primitive.material).name != "paint") continue;
      const auto points = player.floats(primitive.attributes.at("POSITION"));
      const auto uvs = player.floats(primitive.attributes.at("TEXCOORD_0"));
      for (std::size_t at = 0; at < uvs.size() / 2; ++at) {
        const glm::vec3 point =
            pose.to_world({points[3 * at], points[3 * at + 1], points[3 * at + 2]});
        if (point.x > 0.399F && point.x < 0.501F) continue;
        ASSERT_LT(glm::distance(glm::vec2(uvs[2 * at], uvs[2 * at + 1]), {point.x, 1 - point.y}),
                  0.01F);
        ++painted;
      }
    }
  }
  EXPECT_GT(painted, 200);
  EXPECT_NEAR(mass, 300 * 0.8 * 2 * 0.05, 1e-3);
  EXPECT_THROW(bake_pieces(door(true), "bomb", path_), files::InputError);
}

TEST_F(Baking, TexturesLieOnBondedPartsAsOnTheWholeAndChangeNoPhysics) {
  run(bonded_door(false));
  const frame::Frame plain = frames_.back();
  run(bonded_door(true));
  double painted = 0;
  for (const frame::Body& body : frames_.back().bodies) {
    ASSERT_EQ(body.pose, plain.find(body.id)->pose);
    const frame::Model& model = *body.info->model;
    for (const frame::Section& section : model.sections) {
      const auto indices =
          std::span(model.indices).subspan(section.first_index, section.index_count);
      const auto point = [&](std::size_t at) { return model.vertices[indices[at]].position; };
      for (std::size_t at = 0; at < indices.size(); ++at) {
        ASSERT_EQ(model.vertices[indices[at]].fractured, !section.material);
        if (!section.material) continue;
        const glm::vec3 in_whole = body.info->look.pattern.to_world(point(at));
        ASSERT_LT(glm::distance(model.uvs[indices[at]], {in_whole.x, 1 - in_whole.y}), 1e-4F);
        if (at % 3 == 0)
          painted +=
              glm::length(glm::cross(point(at + 1) - point(at), point(at + 2) - point(at))) / 2;
      }
    }
  }
  EXPECT_GT(frames_.back().metrics.splinters, 10);
  EXPECT_NEAR(painted, 2 * 2 * (0.4 * 2 + 0.4 * 0.05 + 2 * 0.05), 1e-3);
}

TEST_F(Baking, ABondedBodyShowsItsTrianglesAtEveryStepAndStoresFewOfThemTwice) {
  run(bonded_door(true));
  bake_all();
  const Player player(path_);
  EXPECT_LT(worst_error(player, 3), 1e-3);
  const auto corners_in = [&](int node) {
    std::size_t count = 0;
    for (const auto& primitive : player.model.meshes.at(player.model.nodes[node].mesh).primitives)
      count += player.model.accessors.at(primitive.indices).count;
    return count;
  };
  const std::vector<int>& children = player.model.nodes.at(player.node(door_name_)).children;
  std::set<const frame::Model*> models;
  std::size_t in_models = 0;
  for (const frame::Frame& frame : frames_) {
    const frame::Model& model = *frame.find(door_name_)->info->model;
    if (models.insert(&model).second) in_models += model.indices.size();
    std::size_t shown = 0;
    for (const int child : children)
      shown += player.shows(child, frame.time) ? corners_in(child) : 0;
    ASSERT_EQ(shown, model.indices.size()) << frame.time;
  }
  std::size_t stored = 0;
  for (const int child : children) stored += corners_in(child);
  EXPECT_LT(stored, in_models * 3 / 4);
}

TEST_F(Baking, BondedPiecesHaveTheirMassesAndTheBondsThatCoverTheirInnerFaces) {
  const scene::Scene scene = scene::parse(R"([body.wall]
    size = [2, 1, 0.2]
    position = [3, 4, 5]
    rotation = [0, 30, 0]
    breakable = { substance = "concrete", pieces = 25 })");
  EXPECT_EQ(bake_pieces(scene, "wall", path_).bodies, 25);
  const Player player(path_);
  glm::dvec3 moment{0};
  for (const tinygltf::Node& node : player.model.nodes) {
    moment += node.extras.Get("mass").GetNumberAsDouble() *
              glm::dvec3(player.pose(player.node(node.name), 0).position);
    double bonded = 0;
    for (const tinygltf::Value& bond : node.extras.Get("bonds").Get<tinygltf::Value::Array>()) {
      bonded += bond.Get("area").GetNumberAsDouble();
      EXPECT_EQ(bond.Get("node").GetNumberAsInt(),
                player.node(bond.Get("name").Get<std::string>()));
    }
    const tinygltf::Primitive& inner = player.model.meshes.at(node.mesh).primitives.back();
    ASSERT_EQ(player.model.materials.at(inner.material).name, "wall inner");
    EXPECT_NEAR(bonded, player.area_of(inner), 1e-5);
  }
  EXPECT_LT(glm::distance(moment / (2400 * 2 * 1 * 0.2), {3, 4, 5}), 1e-4);
}

TEST_F(Baking, AReplayKeepsTheArtInItsFramesAndInItsScene) {
  const scene::Scene scene = door(true, "split = true");
  replay::save_replay(folder_ / "run.replay", {.scene = scene, .steps = 20});
  bake(replay::Recording{.scene = scene, .steps = 20}, {path_}, 1);
  const std::string direct = test::read_file(path_);
  for (const char* file : {"door.obj", "paint.tga"}) std::filesystem::remove(folder_ / file);

  const replay::Replay replay(folder_ / "run.replay");
  bake(replay, {path_});
  EXPECT_TRUE(test::read_file(path_) == direct);
  bake(replay::Recording{.scene = replay.scene(), .steps = 20}, {path_}, 1);
  EXPECT_TRUE(test::read_file(path_) == direct);
  sim::Simulation again(replay.scene());
  EXPECT_FALSE(replay::verify(replay, again).divergence);
}

TEST_F(Baking, FastSpinIsTrueBetweenStepsAndAtAnyRate) {
  // A cube whose origin is at a corner, at up to five revolutions in six steps.
  for (const int spin : {20, 300}) {
    run(scene::parse(fmt::format(R"(duration = 0.2
      world = {{ gravity = [0, 0, 0], profile = "robust" }}
      [body.top]
      shape = "compound"
      parts = [{{ size = [0.2, 0.2, 0.2], position = [0.1, 0.1, 0.1] }}]
      angular_velocity = [0, {}, 0])",
                                 spin)));
    for (const std::optional<double> fps : {std::optional<double>(), {24.0}, {10.0}}) {
      bake_all(fps);
      const Player player(path_);
      for (int tick = 0; tick < 200; ++tick) {
        const double time = tick * 0.001;
        const glm::quat turn = glm::angleAxis(static_cast<float>(spin * time), glm::vec3(0, 1, 0));
        for (const float side : {-0.1F, 0.1F}) {
          ASSERT_LT(glm::distance(player.pose(0, time).to_world(glm::vec3(0.1F + side)),
                                  glm::vec3(0.1F) + turn * glm::vec3(side)),
                    1e-3)
              << spin << " at " << time;
        }
      }
    }
  }
}

TEST_F(Baking, KeysThatAddNothingAreDropped) {
  run(scene::parse("duration = 20\nworld.gravity = [0, 0, 0]\nbody.b.velocity = [1, 0, 0]"));
  EXPECT_EQ(bake_all().keys, 2);
  // A parabola strays by g t² / 8 from its chord, so at 0.4 mm a key lasts for 18 ms.
  run(scene::parse("duration = 1\nworld.step_hz = 1000\nbody.b.velocity = [1, 0, 0]"));
  EXPECT_NEAR(static_cast<double>(bake_all().keys), 57, 4);
  EXPECT_LT(worst_error(Player(path_)), 1e-3);
  EXPECT_EQ(bake_all(10).keys, 11);
  EXPECT_LT(worst_error(Player(path_), 100), 1e-3);
}

TEST_F(Baking, ABodyWhoseModelChangesHasAChildForEach) {
  run(
      scene::parse("duration = 0.1\nbody.a.size = [1, 1, 1]\nbody.b = { size = [2, 2, 2], position "
                   "= [9, 0, 0] }"));
  auto changed = std::make_shared<frame::BodyInfo>(*frames_[0].find("a")->info);
  changed->model = frames_[0].find("b")->info->model;
  for (frame::Frame& frame : std::span(frames_).subspan(3)) frame.bodies.edit()[0].info = changed;
  bake_all();
  const Player player(path_);
  const std::vector<int>& children = player.model.nodes.at(player.node("a")).children;
  ASSERT_EQ(children.size(), 2);
  for (const frame::Frame& frame : frames_) {
    EXPECT_EQ(player.shows(children[0], frame.time), frame.step < 3);
    EXPECT_EQ(player.shows(children[1], frame.time), frame.step >= 3);
  }
}

TEST_F(Baking, ACancelledBakeLeavesTheOldFile) {
  folder_.write("out.glb", "old");
  EXPECT_FALSE(bake(replay::Recording{.scene = door(true), .steps = 20}, {path_}, 1,
                    [](double done) { return done < 0.5; }));
  EXPECT_EQ(test::read_file(path_), "old");
}

}  // namespace
}  // namespace impactlab::exchange
