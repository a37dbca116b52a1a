#include <algorithm>
#include <fstream>

#include "impactlab/exchange/export.hpp"
#include "impactlab/exchange/export/breaking.hpp"
#include "impactlab/exchange/export/timed.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/files/output_file.hpp"
#include "impactlab/platform/paths.hpp"

namespace impactlab::exchange {
namespace {

namespace fs = std::filesystem;
using namespace cpp;

/// In the first line of each file, so that a later export knows which it may replace.
constexpr std::string_view mark = "Written by impactlab export.";

struct File {
  std::string name;
  std::string text;
};

std::vector<File> fixed_files() {
  return {
#include "project.inc"
  };
}

/// The folder with this program's CMake package, in a build or an installation; or empty.
fs::path own_package() {
  std::error_code ignored;
  const fs::path folder = platform::program_file().parent_path();
  for (const fs::path& place : {folder, folder.parent_path(),
                                (folder / IMPACTLAB_PACKAGE_FROM_PROGRAM).lexically_normal()}) {
    if (fs::exists(place / "impactlabConfig.cmake", ignored)) return place;
  }
  return {};
}

std::string cmake_argument(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (std::string_view("\\\"$;").find(letter) != std::string_view::npos) quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

std::string cmake_lists(bool robust, bool fracture) {
  std::string text = fmt::format(R"(# {}
#   cmake -B build && cmake --build build && build/scene
cmake_minimum_required(VERSION 3.18)
project(scene CXX)

add_executable(scene scene.cpp)
target_compile_features(scene PRIVATE cxx_std_17)

# A run repeats exactly only without fused multiply-adds, and if this program's copies of Bullet's
# inline maths do not stand in for the library's own.
set_target_properties(scene PROPERTIES VISIBILITY_INLINES_HIDDEN ON)
target_compile_options(scene PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-ffp-contract=off>)

)",
                                 mark);
  if (!robust && !fracture) {
    return text + R"(find_package(Bullet REQUIRED)
target_include_directories(scene SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
target_link_libraries(scene PRIVATE ${BULLET_LIBRARIES})
)";
  }
  const fs::path package = own_package();
  text += "# Set CMAKE_PREFIX_PATH to use another installation of Impact Lab.\n";
  text += fmt::format("find_package(impactlab REQUIRED COMPONENTS{}{}", robust ? " robust" : "",
                      fracture ? " fracture" : "");
  if (!package.empty()) text += " HINTS " + cmake_argument(package.string());
  return text + fmt::format(")\ntarget_link_libraries(scene PRIVATE{}{})\n",
                            robust ? " impactlab::robust" : "",
                            fracture ? " impactlab::fracture" : "");
}

std::vector<std::string> unexpressed(const scene::Scene& scene) {
  std::vector<std::string> lines;
  const auto add = [&](std::string_view kind, const std::string& name, std::string_view what) {
    lines.push_back(fmt::format("{} {}: {}", kind, string_literal(name), what));
  };
  for (const scene::Body& body : scene.bodies) {
    if (body.split) continue;
    if (!body.placed) {
      add("body", body.name, "it is not placed, only thrown");
      continue;
    }
    if (body.explosive && !is_exported_charge(body))
      add("body", body.name, "it is explosive; here it never explodes");
    if (is_exported_charge(body) &&
        (body.repeat || std::ranges::count_if(scene.bodies, is_exported_charge) > 1))
      add("body", body.name, "here no other blast sets it off");
    if (body.breakable && !body.is_bonded())
      add("body", body.name, "it is breakable; here it never shatters");
    if (body.drag && scene.world.air.gusts > 0)
      add("body", body.name, "its drag feels the steady wind here, but no gusts");
    if (body.sticky) add("body", body.name, "it is sticky; here it never sticks");
  }
  for (const auto& shot : scene.projectiles)
    add("projectile", shot.name, "projectiles are not bodies; impactlab::ballistics flies them");
  for (const auto& ray : scene.rays) add("ray", ray.name, "it only looks, and moves nothing");
  if (scene.stepping.policy != stepping::Policy::accumulator)
    lines.emplace_back("the stepping policy: here every step has the same length");
  return lines;
}

/// Writes a function for each body and joint, and a `main` that calls them.
class Program {
 public:
  Program(const scene::Scene& scene, std::vector<std::string>& left_out)
      : setup_(scene, Code::Style::project), code_(setup_.code) {
    code_.open("World* make_world(Stage& stage)");
    setup_.write_world();
    code_.line("return world;");
    code_.close();
    for (const scene::Body& body : setup_.scene().bodies) {
      if (body.starts())
        add("add_" + setup_.body_stems.of(body.name), true, [&] { setup_.write_body(body); });
    }
    for (const scene::Body& body : setup_.scene().bodies) {
      if (!body.starts() || body.type != scene::BodyType::kinematic) continue;
      add("drive_" + setup_.body_stems.of(body.name), false,
          [&] { write_drive(setup_, body, left_out); });
    }
    for (const scene::Joint& joint : setup_.joints()) {
      if (setup_.constraint_of(joint) == nullptr) {
        left_out.push_back(
            fmt::format("joint {}: one of its bodies is not placed", string_literal(joint.name)));
        continue;
      }
      add("join_" + setup_.joint_stems.of(joint.name), true, [&] { write_joint(joint); });
    }
    if (breaks(scene)) add("set_up_breaking", false, [&] { write_anchors_and_charges(setup_); });
    if (!scene.actions.empty())
      add("schedule_actions", false, [&] { write_actions(setup_, scene.actions, left_out); });
    write_main();
  }

  std::vector<File> files(const std::vector<std::string>& left_out) const {
    const scene::Scene& scene = setup_.scene();
    std::string text =
        fmt::format("// {}\n// The scene {} in the {} profile.\n", mark, string_literal(scene.name),
                    scene::profile_names.at(static_cast<std::size_t>(scene.world.fixes.profile)));
    if (!left_out.empty()) text += "//\n// Left out, so the result may differ from the lab's:\n";
    for (const std::string& line : left_out) text += fmt::format("// - {}\n", line);
    if (setup_.is_robust())
      text += "\n#include <impactlab/robust/body.hpp>\n#include <impactlab/robust/world.hpp>\n";
    text += breaks(scene) ? "\n#include \"breaking.hpp\"\n" : "\n#include \"stage.hpp\"\n";
    if (!code_.tables().empty()) text += "#include \"tables.hpp\"\n";
    text += fmt::format("\nusing World = {};\n\nconstexpr double step_hz = {};\n\n",
                        setup_.is_robust() ? "impactlab::robust::World" : "btDiscreteDynamicsWorld",
                        scene.world.step_hz);

    std::vector<File> all = fixed_files();
    if (!breaks(scene))
      std::erase_if(all, [](const File& file) { return file.name == "breaking.hpp"; });
    all.push_back({"scene.cpp", text + code_.text()});
    all.push_back({"CMakeLists.txt", cmake_lists(setup_.is_robust(), breaks(scene))});
    if (!code_.tables().empty()) {
      all.push_back({"tables.hpp", fmt::format("// {}\n// The long lists of scene.cpp.\n#pragma "
                                               "once\n\n#include <LinearMath/btScalar.h>\n{}",
                                               mark, code_.tables())});
    }
    return all;
  }

 private:
  void add(const std::string& function, bool takes_world, const std::function<void()>& write) {
    code_.blank();
    code_.open(
        fmt::format("void {}(Stage& stage{})", function, takes_world ? ", World* world" : ""));
    write();
    code_.close();
    calls_.push_back(fmt::format("{}(stage{});", function, takes_world ? ", world" : ""));
  }

  void write_joint(const scene::Joint& joint) {
    for (const std::string& name : {joint.a, joint.b}) {
      if (!name.empty())
        code_.line("btRigidBody* {}_body = stage.body({});", setup_.body_stems.of(name),
                   string_literal(name));
    }
    setup_.write_joint(joint);
  }

  void write_main() {
    code_.blank();
    code_.open("int main()");
    code_.line("Stage stage;");
    code_.line("World* world = make_world(stage);");
    code_.line("stage.world = world;");
    if (breaks(setup_.scene())) code_.line("breaking = stage.make<Breaking>(stage, 1 / step_hz);");
    for (const std::string& call : calls_) code_.line("{}", call);
    code_.line("stage.run({}, btScalar(1 / step_hz));  // {:g} s", setup_.scene().steps(),
               setup_.scene().duration);
    code_.line("stage.print();");
    code_.close();
  }

  Setup setup_;
  Code& code_;
  std::vector<std::string> calls_;
};

void refuse_to_replace(const fs::path& path) {
  std::error_code ignored;
  if (!fs::exists(path, ignored)) return;
  std::string start(mark.size() + 3, '\0');
  if (fs::is_regular_file(path, ignored)) std::ifstream(path).read(start.data(), std::ssize(start));
  if (start.find(mark) != std::string::npos) return;
  throw files::InputError(
      {path.string()}, "no export wrote this file, so it is not replaced; choose another folder");
}

}  // namespace

std::vector<std::string> export_project(const scene::Scene& scene, const fs::path& folder) {
  std::vector<std::string> left_out = unexpressed(scene);
  const Program program(scene, left_out);
  const std::vector<File> all = program.files(left_out);
  for (const File& file : all) refuse_to_replace(folder / file.name);
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw std::runtime_error(
        fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
  for (const File& file : all) files::write_file(folder / file.name, file.text);
  return left_out;
}

}  // namespace impactlab::exchange
