#include "support/art.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "impactlab/files/errors.hpp"
#include "impactlab/scene/editing.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/scene/placing.hpp"
#include "impactlab/scene/removal.hpp"
#include "impactlab/scene/saving.hpp"
#include "impactlab/scene/writer.hpp"
#include "support/environment.hpp"

namespace impactlab::scene {
namespace {

using glm::dvec3;
using test::obj_box;
using testing::ElementsAre;
using testing::HasSubstr;

template <class T>
std::string packed(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

class Art : public testing::Test {
 protected:
  Art() { setenv("XDG_CACHE_HOME", (folder_ / "cache").c_str(), 1); }

  Scene open(const std::string& file, const std::string& keys = "",
             const std::vector<Override>& changes = {}) {
    warnings_.clear();
    const std::string text = fmt::format("[body.b]\nshape = 'mesh'\nfile = '{}'\n{}", file, keys);
    return load(folder_.write("scene.toml", text), changes, nullptr, &warnings_);
  }
  Shape read(const std::string& file, const std::string& keys = "") {
    return open(file, keys).bodies[0].shape;
  }
  std::string refusal(const std::string& file, const std::string& keys = "") {
    try {
      open(file, keys);
    } catch (const files::InputError& error) {
      return error.what();
    }
    return "no error";
  }

  /// The corner of a cube, in normalised shorts, with data for a skin and for two instances.
  void write_gltf(const std::string& nodes, const std::string& more = "") {
    folder_.write(
        "a b+ü.bin",
        packed<std::int16_t>({0, 0, 0, 9, 32767, 0, 0, 9, 0, 32767, 0, 9, 0, 0, 32767, 9}) +
            packed<std::uint8_t>({0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3}) +
            packed<float>({0, 0, 0, 5, 0, 0}) +
            packed<std::uint8_t>({255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0}) +
            packed<float>({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1}));
    folder_.write("m.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
      "buffers": [{"uri": "a%20b+%C3%BC.bin", "byteLength": 148}],
      "bufferViews": [{"buffer": 0, "byteLength": 32, "byteStride": 8}, {"buffer": 0, "byteLength": 148}],
      "accessors": [
        {"bufferView": 0, "componentType": 5122, "normalized": true, "count": 4, "type": "VEC3"},
        {"bufferView": 1, "byteOffset": 32, "componentType": 5121, "count": 12, "type": "SCALAR"},
        {"bufferView": 1, "byteOffset": 44, "componentType": 5126, "count": 2, "type": "VEC3"},
        {"bufferView": 1, "byteOffset": 68, "componentType": 5121, "normalized": true, "count": 4, "type": "VEC4"},
        {"componentType": 5121, "count": 4, "type": "VEC4"},
        {"bufferView": 1, "byteOffset": 84, "componentType": 5126, "count": 1, "type": "MAT4"}],
      "skins": [{"joints": [1], "inverseBindMatrices": 5}],
      "meshes": [{"primitives": [{"indices": 1,
        "attributes": {"POSITION": 0, "COLOR_0": 3, "WEIGHTS_0": 3, "JOINTS_0": 4}}]}],
      "nodes": [)" + nodes + "]" +
                                more + "}");
  }

  void write_level() {
    folder_.write("level.obj", obj_box("Wall.001", {-3, 0, 0}, {0, 3, 0.2}) +
                                   obj_box("Wall:001", {1, 0, 0}, {3, 3, 0.2}) +
                                   obj_box("door", {0, 0, 1}, {1, 2, 1.1}) +
                                   obj_box("UCX_door_01", {0, 0, 1}, {1, 2, 1.3}) +
                                   obj_box("rail-colonly", {0, 0, 5}, {1, 1, 6}) +
                                   obj_box("post-col", {0, 0, 7}, {1, 1, 8}));
  }

  static void expect_box(const Extent& extent, const dvec3& low, const dvec3& high) {
    EXPECT_LT(glm::distance(extent.low, low), 1e-5);
    EXPECT_LT(glm::distance(extent.high, high), 1e-5);
  }
  static std::vector<std::string> names(const Scene& scene) {
    std::vector<std::string> all(scene.bodies.size());
    std::ranges::transform(scene.bodies, all.begin(), &Body::name);
    return all;
  }

  test::ScratchFolder folder_;
  std::vector<std::string> warnings_;
};

TEST_F(Art, GltfMayBeQuantisedInstancedOrSkinned) {
  write_gltf(R"({"mesh": 0, "scale": [2, 2, 2]})");
  expect_box(extent_of(read("m.gltf")), {0, 0, 0}, {2, 2, 2});
  EXPECT_EQ(read("m.gltf").art->colors.at(0), glm::vec4(1, 0, 0, 0));

  write_gltf(R"({"mesh": 0, "name": "tree", "scale": [2, 2, 2],
    "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 2}}}})");
  expect_box(extent_of(read("m.gltf")), {0, 0, 0}, {12, 2, 2});
  EXPECT_THAT(names(open("m.gltf", "split = true")), ElementsAre("b", "b/tree", "b/tree_2"));

  // The joint was bound at a height of 1 and is now at 4. The skinned node's own place is ignored.
  write_gltf(R"({"children": [1, 2]}, {"translation": [0, 4, 0]},
    {"mesh": 0, "skin": 0, "translation": [9, 9, 9]})");
  expect_box(extent_of(read("m.gltf")), {0, 3, 0}, {1, 4, 1});
}

TEST_F(Art, GltfThatCannotBeReadIsRefusedWithTheCause) {
  write_gltf(R"({"mesh": 0})", R"(, "extensionsRequired": ["EXT_meshopt_compression"])");
  EXPECT_THAT(refusal("m.gltf"), HasSubstr("EXT_meshopt_compression"));
  write_gltf(R"({"mesh": 0, "children": [0]})");
  EXPECT_THAT(refusal("m.gltf"), HasSubstr("tree"));
  write_gltf(R"({"mesh": 0})");
  std::filesystem::remove(folder_ / "a b+ü.bin");
  EXPECT_THAT(refusal("m.gltf"), HasSubstr("'a b+ü.bin' is missing"));
}

TEST_F(Art, AnotherFormatUnderAKnownExtensionIsNotRead) {
  folder_.write("m.ply",
                "OFF\n4 4 0\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3\n");
  EXPECT_THAT(refusal("m.ply"), HasSubstr("cannot be read as a mesh"));
}

TEST_F(Art, TexturesAreFoundBesideTheMeshAndAMissingOneIsAWarning) {
  folder_.write("m.obj", "mtllib m.mtl\nusemtl paint\n" + obj_box("box", {0, 0, 0}, {1, 1, 1}));
  folder_.write("m.mtl", "newmtl paint\nmap_Kd C:\\work\\Paint.TGA\n");
  EXPECT_FALSE(read("m.obj").art->sections.at(0).material->base_color_texture.image);
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("Paint.TGA' is missing")));

  folder_.write("paint.tga", test::two_pixels());
  const auto art = read("m.obj").art;
  EXPECT_TRUE(warnings_.empty());
  const std::string& png = art->sections.at(0).material->base_color_texture.image->bytes;
  EXPECT_TRUE(frame::is_whole_png_or_jpeg(png));
  EXPECT_THAT(frame::decode_image(png)->rgba, ElementsAre(255, 0, 0, 255, 0, 0, 255, 255));
  for (std::size_t index = 0; index < art->vertices.size(); ++index) {
    const glm::vec3& at = art->vertices[index].position;
    EXPECT_EQ(art->uvs.at(index), glm::vec2(at.x, 1 - at.y));
  }
}

TEST_F(Art, AClosedMeshHasItsOwnMassAndInertia) {
  // Two unit cubes whose centres are 3 m apart, in one convex piece.
  folder_.write("m.obj", obj_box("a", {0, 0, 0}, {1, 1, 1}) + obj_box("b", {3, 0, 0}, {4, 1, 1}));
  for (const char* keys : {"", "decompose = { pieces = 1 }"}) {
    const geometry::MassProperties solid = mass_properties(read("m.obj", keys));
    EXPECT_NEAR(solid.volume, 2, 1e-9);
    EXPECT_NEAR(solid.inertia[1][1], 2 * (1.0 / 6 + 1.5 * 1.5), 1e-9);
  }
  EXPECT_NEAR(mass_properties(read("m.obj", "mass_from = 'collider'")).volume, 4, 1e-9);
}

TEST_F(Art, CollisionMeshesCollideAndAreNotDrawn) {
  write_level();
  const Scene level = open("level.obj", "type = 'static'\nsplit = true");
  EXPECT_THAT(names(level),
              ElementsAre("b", "b/Wall_001", "b/Wall_001_2", "b/door", "b/rail", "b/post"));
  expect_box(extent_of(*level.find_body("b/door")), {0, 0, 1}, {1, 2, 1.3});
  EXPECT_EQ(level.find_body("b/door")->shape.art->indices.size(), 36);
  EXPECT_TRUE(level.find_body("b/rail")->shape.art->indices.empty());
  EXPECT_EQ(level.find_body("b/post")->shape.triangles.size(), 12);

  const Shape door =
      with(level, {{"body.b.nodes.door.type", "dynamic"}}).find_body("b/door")->shape;
  EXPECT_NEAR(mass_properties(door).volume, 0.2, 1e-6);
  EXPECT_NEAR(mass_properties(door.parts.at(0).shape).volume, 0.6, 1e-6);
}

TEST_F(Art, ANodeHasTheFrameThatItsFileGivesIt) {
  write_gltf(R"({"mesh": 0, "name": "n", "translation": [1, 0, 0], "scale": [1, 2, 3],
    "rotation": [0, 0.70710678, 0, 0.70710678]})");
  const std::string keys = "position = [0, 5, 0]\nrotation = [0, 0, 90]\nscale = 2\n";
  const Extent whole = extent_of(open("m.gltf", keys).bodies[0]);
  const Body node = open("m.gltf", keys + "split = true").bodies.at(1);
  expect_box(extent_of(node), whole.low, whole.high);
  expect_box(extent_of(node.shape), {0, 0, 0}, {2, 4, 6});
  EXPECT_LT(glm::distance(node.placement.position, dvec3(0, 7, 0)), 1e-9);
}

TEST_F(Art, ANodeInheritsEveryKeyThatItDoesNotState) {
  write_level();
  const Scene level = open("level.obj", R"(split = true
    type = "static"
    friction = 0.7
    sticky = true
    [body.b.nodes]
    post = false
    door = { type = "dynamic", friction = 0.7, sticky = false, breakable = { pieces = 9 } })",
                           {{"body.b.nodes.door.position.1", "4"}});
  // Alike once it has been written with its file, and without.
  for (const Scene& start : {level, parse(write(level)),
                             load(folder_.write("b.toml", write_beside(level, folder_.path())))}) {
    EXPECT_EQ(names(start), names(level));
    const Scene changed = with(start, {{"body.b.friction", "0.2"}, {"body.b.restitution", "1"}});
    const Body& door = *changed.find_body("b/door/3");
    const Body& wall = *changed.find_body("b/Wall_001");
    EXPECT_EQ(std::tuple(door.type, door.friction, door.restitution, door.sticky.has_value()),
              std::tuple(BodyType::dynamic, 0.7, 1, false));
    EXPECT_EQ(std::tuple(wall.type, wall.friction, wall.restitution, wall.sticky.has_value()),
              std::tuple(BodyType::fixed, 0.2, 1, true));
    EXPECT_EQ(door.breakable->pieces, 9);
    EXPECT_LT(glm::distance(door.placement.position, dvec3(0.5, 4, 1.05)), 1e-6);
    EXPECT_FALSE(changed.find_body("b/post")->placed);
  }
  EXPECT_THAT(refusal("level.obj", "split = true\n[body.b.nodes.dor]"),
              HasSubstr(":5: body.b.nodes.dor: the file has no node 'dor'; did you mean 'door'?"));
  open("level.obj", "[body.b.nodes.door]");
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("without split")));
}

TEST_F(Art, TheEditorSplitsALevelAndSavesOnlyWhatWasChanged) {
  write_level();
  Scene scene = with_new_mesh(load("_yard"), folder_ / "level.obj", dvec3(0));
  scene = with_new_action(scene, Action::Verb::shatter, "level/door");
  const Extent before = extent_of(*scene.find_body("level/door"));
  scene = transformed(scene, {{Item::body, "level"}}, {.move = {0, 2, 0}});
  scene = without(renamed(scene, {Item::body, "level"}, "hall"), {{Item::body, "hall/post"}}).scene;
  save(scene, "_yard", folder_ / "saved.toml");
  const std::string text = test::read_file(folder_ / "saved.toml");
  EXPECT_THAT(text, HasSubstr("\n[body.hall.nodes.door]\nbreakable = true\n\n"
                              "[body.hall.nodes.post]\nplaced = false\n\n[action"));
  const Scene again = load(folder_ / "saved.toml");
  EXPECT_FALSE(differs(again, scene));
  expect_box(extent_of(*again.find_body("hall/door")), before.low + dvec3(0, 2, 0),
             before.high + dvec3(0, 2, 0));
  EXPECT_EQ(again.actions.at(0).body, "hall/door");

  EXPECT_EQ(
      with_duplicates(again, {{Item::body, "hall"}, {Item::body, "hall/door"}}).scene.bodies.size(),
      again.bodies.size() + 7);
  EXPECT_THAT(names(without(again, {{Item::body, "hall"}}).scene), ElementsAre("ground"));
  EXPECT_EQ(
      with(without(again, {{Item::action, "shattering"}}).scene, {{"body.hall.split", "false"}})
          .bodies.back()
          .shape.triangles.size(),
      60);
}

}  // namespace
}  // namespace impactlab::scene
