#include "impactlab/exchange/import.hpp"

#include <BulletCollision/CollisionDispatch/btCollisionObject.h>
#include <fmt/format.h>

#include <fstream>
#include <set>

#include "impactlab/exchange/import/joints.hpp"
#include "impactlab/exchange/import/legal.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/files/inputs.hpp"
#include "impactlab/scene/validation.hpp"
#include "impactlab/scene/writer.hpp"

namespace impactlab::exchange {
namespace {

using namespace bullet_file;
using scene::BodyType;
using scene::ShapeKind;

constexpr std::uintmax_t max_file_bytes = 512U << 20U;
constexpr std::size_t most_names_in_a_line = 6;

bool is_body(const Chunk& chunk) {
  return chunk.code == "RBDY" || chunk.code == "COBJ";
}

Record object_of(const Record& body) {
  return body.has("m_collisionObjectData") ? body["m_collisionObjectData"] : body;
}

void read_motion(const Record& record, scene::Body& body) {
  const Record object = object_of(record);
  const int flags = object.integer("m_collisionFlags");
  const double inverse_mass = record.has("m_inverseMass") ? record.number("m_inverseMass") : 0;
  const bool kinematic = (flags & btCollisionObject::CF_KINEMATIC_OBJECT) != 0;
  const bool fixed = inverse_mass <= 0 || (flags & btCollisionObject::CF_STATIC_OBJECT) != 0;
  body.type = kinematic ? BodyType::kinematic : (fixed ? BodyType::fixed : BodyType::dynamic);
  if (body.type == BodyType::fixed || !record.has("m_linearVelocity")) return;
  body.velocity = tidy(record.vector("m_linearVelocity"));
  body.angular_velocity = tidy(record.vector("m_angularVelocity"));
  if (kinematic) return;

  body.mass = tidy(1 / inverse_mass);
  body.linear_damping = tidy(record.number("m_linearDamping"));
  body.angular_damping = tidy(record.number("m_angularDamping"));
  body.sleep_speed = tidy(record.number("m_linearSleepingThreshold"));
  body.sleep_spin = tidy(record.number("m_angularSleepingThreshold"));
  if (object.integer("m_activationState1") == DISABLE_DEACTIVATION) body.sleep_speed = 0;
  if (object.number("m_ccdMotionThreshold") > 0) {
    body.ccd_threshold = tidy(object.number("m_ccdMotionThreshold"));
    body.ccd_radius = tidy(object.number("m_ccdSweptSphereRadius"));
  }
  body.linear_factor = tidy(record.vector("m_linearFactor"));
  body.angular_factor = tidy(record.vector("m_angularFactor"));
  // Without an inertia, nothing can turn it.
  if (record.vector("m_invInertiaLocal") == glm::dvec3(0)) body.angular_factor = glm::dvec3(0);
}

void read_surface(const Record& object, scene::Body& body, const Note& note) {
  body.friction = tidy(object.number("m_friction"));
  body.restitution = tidy(object.number("m_restitution"));
  if (object.has("m_rollingFriction"))
    body.rolling_friction = tidy(object.number("m_rollingFriction"));
  if (body.rolling_friction > 0) note("Bullet does not save spinning friction");
  if (object.integer("m_hasAnisotropicFriction") != 0)
    note("its anisotropic friction was left out");
  if (!object.has("m_collisionFilterMask")) return;
  // A body that was saved outside any world has no filter, and -1 here.
  if (object.has("m_uniqueId") && object.integer("m_uniqueId") == -1) return;
  body.filter = scene::Filter::of(
      {object.integer("m_collisionFilterGroup"), object.integer("m_collisionFilterMask")},
      body.type == BodyType::dynamic);
}

/// Gives the body the pieces as its shape. `transform` is that of the Bullet body.
void set_shape(scene::Body& body, std::vector<Piece> pieces, const Transform& transform,
               const Note& note) {
  body.margin = pieces.front().margin;
  if (pieces.size() == 1 &&
      (body.type != BodyType::dynamic || pieces.front().transform.position == glm::dvec3(0))) {
    body.shape = std::move(pieces.front().shape);
    body.placement = to_placement(transform * pieces.front().transform);
    return;
  }
  body.shape = {.kind = ShapeKind::compound};
  body.placement = to_placement(transform);
  for (Piece& piece : pieces) {
    if (piece.margin != body.margin) note("its parts now share one margin");
    body.shape.parts.push_back({std::move(piece.shape), to_placement(piece.transform)});
  }
}

class Importer {
 public:
  explicit Importer(const File& file) : file_(file), shapes_(file, reach()) {
    scene_.world.fixes.profile = scene::Profile::stock;
    read_gravity();
    for (const Chunk& chunk : file.chunks()) {
      if (is_body(chunk)) read_body(chunk);
      if (chunk.code == "SBDY") remark("the world", "its soft bodies were left out");
      if (chunk.code == "MBDY") remark("the world", "its multibodies were left out");
    }
    for (const Chunk& chunk : file.chunks()) {
      if (chunk.code == "CONS") read_constraint(file.record(chunk));
    }
  }

  scene::Scene take_scene() { return std::move(scene_); }

  /// One line for each remark, with all that it applies to.
  std::vector<std::string> remarks() const {
    std::vector<std::string> lines;
    for (const auto& [words, subjects] : remarks_) {
      const auto named = std::span(subjects).first(std::min(subjects.size(), most_names_in_a_line));
      const std::size_t more = subjects.size() - named.size();
      lines.push_back(fmt::format("{}{}: {}", fmt::join(named, ", "),
                                  more > 0 ? fmt::format(" and {} more", more) : "", words));
    }
    return lines;
  }

 private:
  void remark(const std::string& subject, const std::string& words) {
    auto& subjects = remarks_[words];
    if (subjects.empty() || subjects.back() != subject) subjects.push_back(subject);
  }

  Note notes_on(std::string_view kind, const std::string& name) {
    return [this, subject = fmt::format("{} '{}'", kind, name)](const std::string& words) {
      remark(subject, words);
    };
  }

  double reach() const {
    double farthest = 0;
    for (const Chunk& chunk : file_.chunks()) {
      if (!is_body(chunk)) continue;
      farthest = std::max(
          farthest,
          glm::length(object_of(file_.record(chunk)).transform("m_worldTransform").position));
    }
    return farthest;
  }

  /// Older files, and those of a serializer that was given bodies one by one, have no world.
  void read_gravity() {
    std::optional<glm::dvec3> gravity;
    for (const Chunk& chunk : file_.chunks()) {
      if (chunk.code == "DWLD") gravity = file_.record(chunk).vector("m_gravity");
      if (chunk.code != "RBDY" || gravity) continue;
      const Record body = file_.record(chunk);
      if (body.number("m_inverseMass") > 0) gravity = body.vector("m_gravity_acceleration");
    }
    if (!gravity) return;
    scene_.world.gravity = tidy(*gravity);
    keep_in_range(scene::Fields::of(scene_),
                  [this](const std::string& words) { remark("the world", words); });
    if (std::abs(gravity->z) > std::abs(gravity->y))
      remark("the world", "it keeps Z up, while the viewer's camera keeps Y up");
  }

  void read_body(const Chunk& chunk) {
    const Record record = file_.record(chunk);
    const Record object = object_of(record);
    scene::Body body{.name = body_names_.claim(object.text("m_name"), "body")};
    const Note note = notes_on("body", body.name);
    left_out_.insert(chunk.address);
    if ((object.integer("m_collisionFlags") & btCollisionObject::CF_NO_CONTACT_RESPONSE) != 0) {
      note("left out: it is a trigger, which nothing collides with");
      return;
    }
    read_motion(record, body);
    read_surface(object, body, note);
    if (body.type == BodyType::dynamic &&
        glm::distance(record.vector("m_gravity_acceleration"), scene_.world.gravity) > 1e-4) {
      note("its own gravity was left out");
    }

    std::vector<Piece> pieces = shapes_.read(object.address("m_collisionShape"), note);
    std::erase_if(pieces, [&](Piece& piece) {
      const bool moves = body.type == BodyType::dynamic;
      keep_in_range(scene::Fields::of(piece.shape), note);
      if (moves && piece.shape.kind == ShapeKind::mesh) note("a moving mesh collides as its hull");
      const auto problem = scene::find_problem(piece.shape, moves);
      if (problem) note(problem->cause);
      return problem.has_value();
    });
    if (pieces.empty()) {
      note("left out: it has no shape that a scene can hold");
      return;
    }
    const Transform transform = object.transform("m_worldTransform");
    set_shape(body, std::move(pieces), transform, note);
    keep_in_range(scene::Fields::of(body), note);
    if (const auto problem = scene::find_problem(body)) {
      note(fmt::format("left out: {}: {}", problem->key, problem->cause));
      return;
    }
    left_out_.erase(chunk.address);
    bodies_[chunk.address] = {body.name, transform, body.type == BodyType::dynamic};
    scene_.bodies.push_back(std::move(body));
    if (std::ssize(scene_.bodies) > scene::max_bodies) {
      throw std::runtime_error(
          fmt::format("it has more than the limit of {} bodies", scene::max_bodies));
    }
  }

  void read_constraint(const Record& record) {
    const Record base = joint_base(record);
    const std::string name = joint_names_.claim(base.text("m_name"), "joint");
    const Note note = notes_on("joint", name);
    if (base.has("m_isEnabled") && base.integer("m_isEnabled") == 0) {
      note("left out: it is broken or disabled");
      return;
    }
    if (left_out_.contains(base.address("m_rbA")) || left_out_.contains(base.address("m_rbB"))) {
      note("left out with one of its bodies");
      return;
    }
    // Bullet's stand-in for the world is not saved, so it reads as a blank entry.
    const Anchorage& a = bodies_[base.address("m_rbA")];
    const Anchorage& b = bodies_[base.address("m_rbB")];
    if (!a.is_dynamic && !b.is_dynamic) {
      note("left out: neither of its bodies is dynamic");
      return;
    }
    std::optional<scene::Joint> joint = read_joint(record, a, b, note);
    if (!joint) return;
    joint->name = name;
    keep_in_range(scene::Fields::of(*joint), note);
    if (const auto problem = scene::find_problem(*joint)) {
      note("left out: " + problem->cause);
      return;
    }
    scene_.joints.push_back(std::move(*joint));
  }

  const File& file_;
  ShapeReader shapes_;
  scene::Scene scene_;
  Names body_names_;
  Names joint_names_;
  std::map<std::uint64_t, Anchorage> bodies_;  ///< By their addresses in the file.
  std::set<std::uint64_t> left_out_;
  std::map<std::string, std::vector<std::string>> remarks_;
};

std::string read_bytes(const std::filesystem::path& path) {
  files::note_input(path);
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw std::runtime_error("cannot read the file: " + error.message());
  if (size > max_file_bytes) {
    throw std::runtime_error(
        fmt::format("it is larger than the limit of {} MB", max_file_bytes >> 20U));
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw std::runtime_error("cannot read the file");
  }
  return bytes;
}

Imported convert(const std::filesystem::path& path) {
  const std::string bytes = read_bytes(path);
  const File file(bytes);
  Importer importer(file);
  Imported result{importer.take_scene(), importer.remarks()};
  if (result.scene.bodies.empty()) {
    throw std::runtime_error(fmt::format("it holds no body that a scene can have{}{}",
                                         result.left_out.empty() ? "" : "\n  ",
                                         fmt::join(result.left_out, "\n  ")));
  }
  result.scene.title = printable(path.stem().string());
  result.text =
      fmt::format("# Imported from {}. The stock profile is plain Bullet, as in the game.\n",
                  printable(path.filename().string()));
  if (!result.left_out.empty()) result.text += "#\n# Left out or changed:\n";
  for (const std::string& line : result.left_out) result.text += fmt::format("# - {}\n", line);
  result.text += "\n" + scene::write(result.scene);
  if (const auto problem = scene::find_problem(result.scene)) {
    throw std::runtime_error(fmt::format("{}: {}", problem->key, problem->cause));
  }
  return result;
}

}  // namespace

Imported import_bullet(const std::filesystem::path& path) {
  try {
    return convert(path);
  } catch (const std::runtime_error& error) {
    throw files::InputError({path.string()}, error.what());
  }
}

}  // namespace impactlab::exchange
