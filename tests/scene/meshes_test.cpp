#include "impactlab/scene/meshes.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

#include "impactlab/files/errors.hpp"
#include "impactlab/geometry/random.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/scene/writer.hpp"
#include "support/environment.hpp"

namespace impactlab::scene {
namespace {

namespace fs = std::filesystem;
using glm::dvec3;

// A pyramid on a 2 by 3 base, 4 high, with its pivot at a corner. Its volume is 8.
constexpr std::array<float, 15> corners{0, 0, 0, 2, 0, 0, 2, 0, 3, 0, 0, 3, 0, 4, 0};
constexpr std::array<std::uint16_t, 18> indices{0, 1, 2, 0, 2, 3, 1, 0, 4,
                                                2, 1, 4, 3, 2, 4, 0, 3, 4};
const std::string obj =
    "v 0 0 0\nv 2 0 0\nv 2 0 3\nv 0 0 3\nv 0 4 0\nf 1 2 3 4\no sides\nf 2 1 5\nf 3 2 5\nf 4 3 5\nf "
    "1 4 5\n";

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string stl() {
  std::string bytes = std::string(80, ' ') + bytes_of(std::uint32_t{6});
  for (std::size_t at = 0; at < indices.size(); ++at) {
    if (at % 3 == 0) bytes += std::string(12, '\0');
    bytes +=
        bytes_of(corners).substr(12 * indices[at], 12) + std::string(at % 3 == 2 ? 2 : 0, '\0');
  }
  return bytes;
}

std::string ply() {
  return "ply\nformat ascii 1.0\nelement vertex 5\nproperty float x\nproperty float y\nproperty "
         "float z\n"
         "element face 5\nproperty list uchar int vertex_indices\nend_header\n"
         "0 0 0\n2 0 0\n2 0 3\n0 0 3\n0 4 0\n4 0 1 2 3\n3 1 0 4\n3 2 1 4\n3 3 2 4\n3 0 3 4\n";
}

std::string gltf(const std::string& buffer, const std::string& nodes = R"({"mesh": 0})") {
  return R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [)" +
         nodes + R"(],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 5, "type": "VEC3"},
                  {"bufferView": 1, "componentType": 5123, "count": 18, "type": "SCALAR"}],
    "bufferViews": [{"buffer": 0, "byteLength": 60}, {"buffer": 0, "byteOffset": 60, "byteLength": 36}],
    "buffers": [{"byteLength": 96)" +
         buffer + "}]}";
}

std::string glb(const std::string& nodes = R"({"mesh": 0})") {
  std::string json = gltf("", nodes);
  json.resize((json.size() + 3) / 4 * 4, ' ');
  const auto word = [](std::size_t value) { return bytes_of(static_cast<std::uint32_t>(value)); };
  return "glTF" + word(2) + word(28 + json.size() + 96) + word(json.size()) + "JSON" + json +
         word(96) + std::string("BIN\0", 4) + bytes_of(corners) + bytes_of(indices);
}

std::string fbx(int up_axis, std::string_view unit = "") {
  return fmt::format(R"(; FBX 7.4.0 project file
FBXHeaderExtension: {{
  FBXVersion: 7400
}}
GlobalSettings: {{
  Properties70: {{
    P: "UpAxis", "int", "Integer", "",{}
    {}
  }}
}}
Objects: {{
  Geometry: 1, "Geometry::", "Mesh" {{
    Vertices: *15 {{
      a: {}
    }}
    PolygonVertexIndex: *16 {{
      a: 0,1,2,-4,1,0,-5,2,1,-5,3,2,-5,0,3,-5
    }}
  }}
  Model: 2, "Model::Pyramid", "Mesh" {{
    Version: 232
  }}
}}
Connections: {{
  C: "OO",2,0
  C: "OO",1,2
}}
)",
                     up_axis, unit, fmt::join(corners, ","));
}

std::map<std::string, std::string> formats() {
  return {{"m.obj", obj},   {"m.stl", stl()},  {"m.ply", ply()},
          {"m.glb", glb()}, {"m.fbx", fbx(1)}, {"m.gltf", gltf(R"(, "uri": "m.bin")")}};
}

class Meshes : public testing::Test {
 protected:
  Meshes() {
    setenv("XDG_CACHE_HOME", (folder_ / "cache").c_str(), 1);
    folder_.write("m.bin", bytes_of(corners) + bytes_of(indices));
  }

  Scene load_with(const std::string& keys) const {
    return load(folder_.write("scene.toml", "[body.b]\nshape = \"mesh\"\n" + keys));
  }
  Shape shape_of(const std::string& name, const std::string& content,
                 const std::string& keys = "") const {
    folder_.write(name, content);
    return load_with("file = \"" + name + "\"\n" + keys).bodies[0].shape;
  }
  std::string error_of(const std::string& keys) const {
    try {
      load_with(keys);
    } catch (const files::InputError& error) {
      return error.what();
    }
    return "no error";
  }

  static geometry::MassProperties solid(const Shape& shape) {
    return geometry::mesh_mass({shape.vertices, shape.triangles});
  }
  static void expect_pyramid(const Shape& shape, double volume, const dvec3& center) {
    EXPECT_EQ(shape.vertices.size(), 5);
    EXPECT_NEAR(solid(shape).volume, volume, 1e-6 * volume);
    EXPECT_LT(glm::distance(solid(shape).center, center), 1e-6);
  }

  test::ScratchFolder folder_;
  const dvec3 center_{0.75, 1, 1.125};
};

TEST_F(Meshes, EveryFormatGivesTheSameSolid) {
  for (const auto& [name, content] : formats()) {
    SCOPED_TRACE(name);
    expect_pyramid(shape_of(name, content), 8, center_);
  }
}

TEST_F(Meshes, NodesPlaceAndMirrorTheirParts) {
  const Shape pair =
      shape_of("m.glb", glb(R"({"children": [1, 2], "translation": [0, 10, 0], "scale": [2, 2, 2]},
    {"mesh": 0, "translation": [1, 0, 0]}, {"mesh": 0, "translation": [-1, 0, 0], "scale": [-1, 1, 1]})"));
  EXPECT_NEAR(solid(pair).volume, 128, 1e-9);
  EXPECT_LT(glm::distance(solid(pair).center, dvec3(0, 12, 2.25)), 1e-9);
}

TEST_F(Meshes, ScaleAndUpAxisApply) {
  expect_pyramid(shape_of("m.obj", obj, "scale = 0.5"), 1, center_ / 2.0);
  expect_pyramid(shape_of("m.obj", obj, "scale = [-1, 2, 1]"), 16, {-0.75, 2, 1.125});
  expect_pyramid(shape_of("m.obj", obj, "up = 'Z'"), 8, {0.75, 1.125, -1});
  expect_pyramid(shape_of("m.obj", obj, "up = 'x'"), 8, {-1, 0.75, 1.125});
  expect_pyramid(shape_of("m.fbx", fbx(2)), 8, {0.75, 1.125, -1});
  expect_pyramid(shape_of("m.fbx", fbx(2), "up = 'y'"), 8, center_);
}

TEST_F(Meshes, AnFbxFileHasItsOwnUnitUnlessAScaleIsStated) {
  const std::string inches = fbx(1, R"(P: "UnitScaleFactor", "double", "Number", "",2.54)");
  expect_pyramid(shape_of("m.fbx", inches), 8 * std::pow(0.0254, 3), center_ * 0.0254);
  std::vector<std::string> warnings;
  load(folder_ / "scene.toml", {}, nullptr, &warnings);
  EXPECT_NE(warnings.at(0).find("scale = 1"), std::string::npos);
  expect_pyramid(shape_of("m.fbx", inches, "scale = 1"), 8, center_);
}

TEST_F(Meshes, AChangedScaleStartsFromTheFileAndAnUnchangedMeshIsNotReadAgain) {
  folder_.write("m.obj", obj);
  const Scene scaled = with(load_with("file = 'm.obj'\nscale = 3"), {{"body.b.scale", "0.5"}});
  expect_pyramid(scaled.bodies[0].shape, 1, center_ / 2.0);
  fs::remove(folder_ / "m.obj");
  expect_pyramid(with(scaled, {{"body.b.mass", "2"}}).bodies[0].shape, 1, center_ / 2.0);
  const Scene stated = load_with(
      "vertices = [[0,0,0], [1,0,0], [0,1,0], [0,0,1]]\ntriangles = [[0,1,2]]\nscale = 2");
  EXPECT_EQ(with(stated, {}).bodies[0].shape.vertices[1], dvec3(2, 0, 0));
}

TEST_F(Meshes, PathsAndTextAsWindowsWritesThemWork) {
  fs::create_directory(folder_ / "modèles");
  std::string windows = "\xEF\xBB\xBF";
  for (const char letter : obj)
    windows += letter == '\n' ? std::string("\r\n") : std::string(1, letter);
  folder_.write("modèles/tür 门.OBJ", windows);
  for (const char* path :
       {R"("modèles\tür 门.OBJ")", R"('.\modèles\tür 门.OBJ')", R"("modèles\\tür 门.OBJ")"}) {
    expect_pyramid(load_with(std::string("file = ") + path).bodies[0].shape, 8, center_);
  }
}

TEST_F(Meshes, AnOpenMeshMovesAsItsHull) {
  const Shape open =
      shape_of("m.obj", obj.substr(0, obj.find("f 1 2")) + obj.substr(obj.find("o sides")));
  EXPECT_EQ(open.triangles.size(), 4);
  EXPECT_NEAR(mass_properties(open).volume, 8, 1e-9);
}

TEST_F(Meshes, FaultsNameTheLineTheFileAndTheCause) {
  folder_.write("points.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nl 1 2\n");
  folder_.write("flat.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  folder_.write("nan.obj", "v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  folder_.write("model.blend", "BLENDER");
  fs::resize_file(folder_.write("huge.stl", ""), max_mesh_bytes + 1);
  for (const auto& [name, cause] :
       std::map<std::string, std::string>{{"missing.obj", "missing.obj: it cannot be read"},
                                          {"points.obj", "no faces"},
                                          {"flat.obj", "flat"},
                                          {"nan.obj", "finite"},
                                          {"model.blend", ".fbx"},
                                          {"huge.stl", "limit"}}) {
    const std::string error = error_of("file = '" + name + "'");
    EXPECT_NE(error.find("scene.toml:3: body.b.file"), std::string::npos) << error;
    EXPECT_NE(error.find(cause), std::string::npos) << error;
  }
  EXPECT_EQ(error_of("file = 'flat.obj'\ntype = 'static'"), "no error");
  EXPECT_NE(error_of("file = 'flat.obj'\nscale = 0").find(":4: body.b.scale"), std::string::npos);
}

TEST_F(Meshes, ADamagedFileLoadsOrIsRefused) {
  geometry::Random random(1);
  int refused = 0;
  for (const auto& [name, whole] : formats()) {
    for (int trial = 0; trial < test::trials(6, 40); ++trial) {
      std::string damaged = whole;
      const std::size_t at = random.next() % whole.size();
      if (trial % 2 == 0) damaged.resize(at);
      if (trial % 2 == 1) damaged[at] = static_cast<char>(random.next());
      folder_.write(name, damaged);
      refused += error_of("file = '" + name + "'") == "no error" ? 0 : 1;
    }
  }
  EXPECT_GT(refused, 12);
}

TEST_F(Meshes, ALargeMovingMeshGetsAHintOfCentimetres) {
  folder_.write("m.obj", obj);
  folder_.write("cm.obj", "v 0 0 0\nv 40 0 0\nv 0 40 0\nv 0 0 40\nf 1 2 3\nf 1 2 4\n");
  EXPECT_NE(unit_hint(load_with("file = 'cm.obj'").bodies[0]).value_or("").find("scale = 0.01"),
            std::string::npos);
  EXPECT_FALSE(unit_hint(load_with("file = 'cm.obj'\nscale = 0.01").bodies[0]));
  EXPECT_FALSE(unit_hint(load_with("file = 'cm.obj'\ntype = 'static'").bodies[0]));
  EXPECT_FALSE(unit_hint(load_with("file = 'm.obj'").bodies[0]));
}

TEST_F(Meshes, PiecesAreCachedAndADamagedCacheIsMadeAgain) {
  const std::string pair =
      glb(R"({"children": [1], "mesh": 0}, {"mesh": 0, "translation": [5, 0, 0]})");
  const Shape first = shape_of("m.glb", pair, "decompose = true");
  ASSERT_EQ(first.parts.size(), 2);
  EXPECT_NEAR(mass_properties(first).volume, 16, 1e-6);
  const fs::path entry = fs::directory_iterator(folder_ / "cache/impactlab/pieces")->path();
  const std::string stored = test::read_file(entry);
  const fs::file_time_type long_ago = fs::last_write_time(entry) - std::chrono::hours(1);
  fs::last_write_time(entry, long_ago);
  EXPECT_NEAR(mass_properties(shape_of("m.glb", pair, "decompose = true\nscale = 2")).volume, 128,
              1e-5);
  EXPECT_EQ(fs::last_write_time(entry), long_ago);

  fs::resize_file(entry, stored.size() - 32);
  EXPECT_EQ(shape_of("m.glb", pair, "decompose = true").parts[1].shape.points,
            first.parts[1].shape.points);
  EXPECT_EQ(test::read_file(entry), stored);
  EXPECT_TRUE(with(load(folder_ / "scene.toml"), {{"body.b.decompose", "false"}})
                  .bodies[0]
                  .shape.parts.empty());
}

TEST_F(Meshes, AWrittenSceneNeedsNoFileWhileItsChangesKeepTheReference) {
  folder_.write("m.obj", obj);
  std::vector<fs::path> files;
  const Scene scene =
      load_with("file = 'm.obj'\nscale = 0.1\nup = 'z'\ndecompose = { pieces = 4 }");
  load(folder_ / "scene.toml", {}, &files);
  EXPECT_EQ(files, (std::vector<fs::path>{folder_ / "scene.toml", folder_ / "m.obj"}));

  EXPECT_EQ(write_changes(scene, {}, "_yard", folder_ / "out"),
            "format = 1\nextends = \"_yard\"\n\n[body.b]\nshape = \"mesh\"\nfile = "
            "\"../m.obj\"\nscale = 0.1\nup = \"z\"\ndecompose = { pieces = 4 }\n");
  fs::remove(folder_ / "m.obj");
  const Shape copy = parse(write(scene)).bodies[0].shape;
  EXPECT_EQ(copy.vertices, scene.bodies[0].shape.vertices);
  EXPECT_EQ(copy.triangles, scene.bodies[0].shape.triangles);
  ASSERT_EQ(copy.parts.size(), 1);
  EXPECT_EQ(copy.parts[0].shape.points, scene.bodies[0].shape.parts[0].shape.points);
}

}  // namespace
}  // namespace impactlab::scene
